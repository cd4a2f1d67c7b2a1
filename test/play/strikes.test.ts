// Who is disqualified must not depend on the workers. Here the test itself decides how they are timed.
import fc from "fast-check";
import { expect, test } from "vitest";
import { addBotLog, disqualified, makeBotLog } from "#src/standings/bot-log.js";
import { Dispatcher } from "#src/play/dispatcher.js";

const ROUNDS = 40;
const TABLES = [
  [0, 1],
  [0, 2],
  [1, 2],
  [2, 3],
];
const terms = { format: "round-robin", seats: 2, duplicate: false, dealsPerMatch: 1, onFault: "fold" };
const entries = [0, 1, 2, 3].map(() => ({ repeatable: true, concurrency: null }));
const JOB = { terms, length: ROUNDS, tables: TABLES, entries, limits: { memoryBytes: 1 } };
const USAGE = { reads: [], calls: [], samples: new Map(), isSlow: false, joined: false, grownBytes: 0 };

function exitAt(round, table, slot) {
  const call = { round, table, rotation: 0, hand: 0, step: 0, slot };
  return { entry: TABLES[table][slot], call, kind: "exit", message: "exited", where: null };
}

/** Entries 0 and 1 exit here and there, in the order of play. */
const EXITS = fc.subarray(
  Array.from({ length: ROUNDS }, (_, round) => [
    exitAt(round, 0, 0),
    exitAt(round, 0, 1),
    exitAt(round, 1, 0),
    exitAt(round, 2, 0),
  ]).flat(),
  { minLength: 5, maxLength: 25 },
);

/** The exits that one player of matches meets, who leaves out a bot's tables after its fifth. */
function metInOrder(exits, from, to) {
  const met = [];
  const isIn = (entry) => met.filter((exit) => exit.entry === entry).length < 5;
  for (const exit of exits) {
    if (exit.call.round >= from && exit.call.round < to && TABLES[exit.call.table].every(isIn)) met.push(exit);
  }
  return met;
}

/** Workers whose tasks end in the order, and take the times, that `dice` gives. */
function poolOf(exits, workers, dice) {
  const waiting = [];
  const endOne = () => {
    const [{ task, settle }] = waiting.splice(dice.next().value % waiting.length, 1);
    const fault = exits.find(
      ({ call }) =>
        call.round >= task.from &&
        call.round < task.to &&
        task.tables.includes(call.table) &&
        !task.stored.some((stored) => stored.call === call),
    );
    settle(fault ? { kind: "breakdown", fault } : { kind: "done", ms: 1 + dice.next().value, paused: false, ...USAGE });
  };
  const run = (task) => new Promise((settle) => (waiting.push({ task, settle }), setImmediate(endOne)));
  return { workers, taskMs: 100, run };
}

test("breakdowns count in the order of play, and none past the round at which a run stops, however workers are timed", async () => {
  const timings = [fc.integer({ min: 1, max: 8 }), fc.infiniteStream(fc.nat(100))];
  await fc.assert(
    fc.asyncProperty(EXITS, fc.constantFrom(10, 30, ROUNDS), ...timings, async (exits, stop, workers, dice) => {
      const dispatcher = new Dispatcher(JOB, poolOf(exits, workers, dice));
      const nextLook = (round) => round + 10 - (round % 10);
      for await (const { to, from, tables } of dispatcher.rounds({ from: 0, to: ROUNDS, nextLook })) {
        const out = disqualified(dispatcher.botLog);
        const needed = [...TABLES.keys()].filter((table) => !TABLES[table].some((entry) => out.has(entry)));
        expect(tables, `rounds ${from} to ${to}`).toEqual(expect.arrayContaining(needed));
        if (to === stop) break;
      }
      expect(dispatcher.botLog).toEqual({ ...makeBotLog(JOB), breakdowns: metInOrder(exits, 0, stop) });
    }),
    { seed: 1, numRuns: 150 },
  );
});

test("merged shards have the breakdowns of one straight run, or else say that they may not", () => {
  let unsure = 0;
  fc.assert(
    fc.property(EXITS, fc.nat(ROUNDS), (exits, edge) => {
      const conduct = makeBotLog(JOB);
      for (const breakdowns of [metInOrder(exits, 0, edge), metInOrder(exits, edge, ROUNDS)])
        addBotLog(conduct, JOB, { ...makeBotLog(JOB), breakdowns });
      if (conduct.outByShard) {
        unsure++;
        expect([...disqualified(conduct).keys()]).toEqual(expect.arrayContaining(conduct.outByShard));
      } else expect(conduct.breakdowns).toEqual(metInOrder(exits, 0, ROUNDS));
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(unsure).toBeGreaterThan(0);
  expect(unsure).toBeLessThan(100);
});
