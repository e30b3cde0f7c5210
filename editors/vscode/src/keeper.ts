// The parent of one `combo` process. It outlives the window that started it, and is given the path of a job's order.
//
// A window follows the job by connecting to the order's address. The connection closes when combo has ended, and
// anything written to it stops combo. A process id could not do that: by the next start it may be another program's.
import { spawn } from "node:child_process";
import { readFileSync, renameSync } from "node:fs";
import { createServer } from "node:net";
import type { Order } from "./jobs.ts";

const path = process.argv[2] ?? "";
const order = JSON.parse(readFileSync(`${path}.new`, "utf8")) as Order;
// This made VS Code's executable act as Node.js, and would do that to any Electron program that the flow starts.
delete process.env.ELECTRON_RUN_AS_NODE;

const server = createServer().listen(order.address, () => {
  renameSync(`${path}.new`, path);
  const combo = spawn(order.program, order.args, { cwd: order.cwd, stdio: ["pipe", "inherit", "inherit"], windowsHide: true });
  combo.on("error", (error) => console.error(error.message));
  combo.on("close", () => {
    server.close();
    process.exit();
  });
  // A combo that refuses its flags never reads its input, and a window may go away at any time.
  combo.stdin.on("error", () => undefined).end(order.input);
  server.on("connection", (window) => window.on("error", () => undefined).on("data", () => combo.kill("SIGINT")));
  process.disconnect();
});
