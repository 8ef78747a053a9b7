// Preloaded into a process and its children: writes down where each outgoing connection goes.
import { appendFileSync } from "node:fs";
import { Socket } from "node:net";

const { connect } = Socket.prototype;

Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const { path, host, port } =
    typeof first === "object" ? first : Number(first) ? { port: first, host: second } : { path: first };
  appendFileSync(process.env.TEST_CONNECTION_LOG, `${path || `${host}:${port}`}\n`);
  return connect.apply(this, args);
};
