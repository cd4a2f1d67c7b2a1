// The entry point of a worker thread that a bot starts with a script of its own. The script is loaded as the bot is.
import { workerData } from "node:worker_threads";
import { Disk } from "../disk.js";
import { Loader } from "./loader.js";
import type { WorkerStart } from "./node-api.js";

const { script, site, port, data } = workerData as WorkerStart;
const note = (...used: unknown[]): void => port.postMessage(used);
const loader = new Loader(new Disk(() => site, note));
Object.assign(loader.node.module("worker_threads") as object, { workerData: data });
process.argv[1] = script;
await loader.import(script, script);
