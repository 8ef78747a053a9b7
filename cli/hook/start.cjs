// Runs the hook's bundle from the bytecode that the build kept. Compiling it would be an eighth of each tool call's wait.
// Another version of Node refuses the bytecode, and compiles the source.
const { readFileSync } = require("node:fs");
const { Script } = require("node:vm");

const filename = `${__dirname}/hook-main.js`;
const cachedData = readFileSync(`${__dirname}/hook-main.bin`);
new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(require);
