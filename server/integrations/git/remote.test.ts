import { expect, test } from "vitest";
import { parseRemote } from "./remote";

test.each([
  [
    "acme/Web Shop/cart",
    "https://acme@dev.azure.com/acme/Web%20Shop/_git/cart",
    "git@ssh.dev.azure.com:v3/acme/Web%20Shop/cart",
    "ssh://git@ssh.dev.azure.com:22/v3/Acme/Web%20Shop/cart",
    "https://acme.visualstudio.com/DefaultCollection/Web%20Shop/_git/cart",
    "acme@vs-ssh.visualstudio.com:v3/acme/Web%20Shop/cart",
  ],
  ["acme/shop/shop", "https://dev.azure.com/acme/_git/shop", "git@ssh.dev.azure.com:v3/acme/shop/shop"],
  [
    "shop/cart",
    "https://sample@git.example/scm/SHOP/cart.git",
    "https://git.example:8443/stash/scm/shop/cart.git",
    "ssh://git@git.example:7999/SHOP/cart.git",
    "git@bitbucket.example:SHOP/cart.git",
  ],
  ["scm/shop/cart", "https://gitlab.example/scm/shop/cart.git", "git@gitlab.example:scm/shop/cart.git"],
  ["Acme/cart", "https://bitbucket.org/Acme/cart.git", "git@bitbucket.org:Acme/cart.git"],
])("%s is one resource, however it was cloned", (name, ...remotes) => {
  expect(remotes.map((remote) => parseRemote(remote).name)).toEqual(remotes.map(() => name));
});
