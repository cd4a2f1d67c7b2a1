// The named task that deals for razz_gym, over a socket of its own so that no batch passes through another process.
// A request is a byte for its kind, a 32-bit length, and that many bytes. The reply is the bytes of the tables.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writing } from "../../files/write.js";
import { encodingLength, mostBets, upperBounds } from "../../bot/encoding.js";
import type { TaskContext } from "../../play/tasks/context.js";
import type { Task } from "../../pool/task.js";
import { type Seating, Tables } from "./tables.js";

const enum Kind {
  /** It holds the learner's action for each table. */
  Step,
  /** It holds a seed, or nothing. */
  Reset,
  /** It holds an action for each table, of an opponent that the caller plays. */
  Answer,
  /** The tables' decisions in words are sent as news, besides the reply. */
  Describe,
}
const HEADER = 5;
/** A socket's whole path may have about a hundred bytes. */
const LONGEST_FOLDER = 80;

export default async function dealForGym(context: TaskContext, task: Task<Seating>): Promise<"closed" | "lost"> {
  // A task is begun again when its thread or its process is lost, but the hands under way went with it.
  if (task.pastNews?.length) return "lost";
  const tables = new Tables(context, task.input);
  const { seats, rules } = context.job.terms;
  const { encoding } = task.input;
  const socket = await accept((address) =>
    context.tell({
      address,
      length: encodingLength(encoding, seats),
      used: tables.batch.width,
      bounds: encoding === 1 ? upperBounds(rules) : 1,
      // A player acts once on each street before the first bet or raise, and once after each. Only all-ins pass the cap.
      mostSteps: 5 * (1 + mostBets(rules) + (rules.stack === "deep" ? 0 : seats)),
    }),
  );
  const perform = async (kind: Kind, body: Buffer): Promise<void> => {
    if (kind === Kind.Step) return tables.step(body);
    if (kind === Kind.Answer) return tables.answer(body);
    return kind === Kind.Reset ? tables.reset(body.toString()) : context.tell({ texts: tables.describe() });
  };
  return new Promise((resolve, reject) => {
    let request: Buffer = Buffer.alloc(0);
    socket.on("error", () => {}).on("close", () => resolve("closed"));
    socket.on("data", (chunk: Buffer) => {
      request = request.length === 0 ? chunk : Buffer.concat([request, chunk]);
      if (request.length < HEADER || request.length < HEADER + request.readUInt32LE(1)) return;
      perform(request[0]!, request.subarray(HEADER)).then(() => socket.write(tables.batch.bytes), reject);
      request = Buffer.alloc(0);
    });
  });
}

/** Takes one connection, at an address that only this user can reach and that is gone afterwards. */
async function accept(announce: (address: string) => void): Promise<Socket> {
  const home = Buffer.byteLength(tmpdir()) <= LONGEST_FOLDER ? tmpdir() : "/tmp";
  const folder = process.platform === "win32" ? null : writing(home, () => mkdtempSync(join(home, "razz-")));
  const address = folder === null ? `\\\\.\\pipe\\razz-${randomUUID()}` : join(folder, "gym");
  const server = createServer().listen(address, () => announce(address));
  try {
    return ((await once(server, "connection")) as [Socket])[0];
  } finally {
    server.close();
    if (folder !== null) rmSync(folder, { recursive: true, force: true });
  }
}
