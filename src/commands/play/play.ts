// A person's game against bots. It is played a turn at a time, and then scored from its record as any run is.
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { InputError, Interrupted, option } from "../../base/errors.js";
import { countUpTo } from "../../base/quantities.js";
import { takeName } from "../../experiment/entries.js";
import { type Entry, entryNamed, type Experiment } from "../../experiment/experiment.js";
import { loadTargets } from "../../experiment/load.js";
import { MAX_SEATS } from "../../game/seats.js";
import { BUILTIN_ROOT, PERSON } from "../../hosts/packed.js";
import { Chunker, type RecordedMatch } from "../../formats/record.js";
import { isFreezeout } from "../../match/terms.js";
import { Dispatcher } from "../../play/dispatcher.js";
import { withWorkers } from "../../play/with-workers.js";
import { FaultStop } from "../../pool/errors.js";
import { jobOf } from "../../pool/job.js";
import type { PlayOptions } from "../../pool/play-options.js";
import { storable } from "../../standings/bot-log.js";
import { makeRunState, type RunState } from "../../standings/run-state.js";
import { summarize } from "../../standings/summarize.js";
import type { Summary } from "../../standings/summary.js";
import { FEWEST_TELLING_ROUNDS } from "../../stats/stopping.js";
import { addTotals } from "../../stats/totals.js";
import { ResultsFolder } from "../../store/results-folder.js";
import type { Reply, Scene } from "./task.js";
import type { Score, Terminal } from "./terminal.js";

const MOST_HANDS = 1_000_000;

export interface GameOptions extends PlayOptions {
  readonly hands?: string | undefined;
  /** Which of a config's entries to seat. Default: all. */
  readonly bot?: readonly string[] | undefined;
  readonly out?: string | undefined;
  readonly show?: boolean | undefined;
}

/** `stop` is what ended the game, if the person or the last hand did not. */
export function playGame(
  targets: string[],
  person: Terminal,
  options: GameOptions,
): Promise<{ score: Score; stop: unknown }> {
  return withWorkers({ ...options, workers: 1 }, async (open) => {
    const dispatcher = await open(await jobOf(experimentOf(targets, options)));
    const { entries, terms } = dispatcher.job;
    const names = entries.map(({ name }) => name);
    const request = { shard: null, precision: null, lengthFromFlag: true, startedAt: new Date().toISOString() };
    const state = makeRunState(dispatcher.job, 0, dispatcher.botLog);
    const folder = options.out === undefined ? null : await ResultsFolder.claim(options.out);
    try {
      const advice = `Choose another ${option("out")}`;
      if (folder?.earlierRunOf(dispatcher.job, request, "holds another experiment", advice))
        throw new InputError(`${folder.path} holds a game already. ${advice}`);
      await dispatcher.load();

      /** By round. */
      const matches: RecordedMatch[] = [];
      const onScene = (scene: Scene): void => {
        person.see(scene, names);
        if (scene.view) return;
        const run = { job: dispatcher.job, state, request, workers: () => 1 };
        if (matches.length === 0) folder?.begin({ ...run, isResumed: false, soFar: null, finished: null });
        matches[scene.match.round] = scene.match;
        folder?.record.addToJournal(scene.match, state.botLog.meter.calls);
      };
      const stop = await playTurns(dispatcher, person, onScene).catch((error: unknown) => error);
      if (stop instanceof FaultStop) state.stoppedBy = storable(stop.report);
      else if (stop instanceof Interrupted) dispatcher.pool.drop?.();
      const summary = matches.length === 0 ? null : await summarizeGame(dispatcher, matches, state, folder);
      return { score: scoreOf(summary, names[0]!, terms.seed, options.out), stop };
    } finally {
      folder?.release();
    }
  });
}

/** One table, with the person as its first entry. Whoever has read a config's seed could know every card. */
function experimentOf(targets: readonly string[], options: GameOptions): Experiment {
  const given = loadTargets(targets, { seed: options.seed, place: "play" });
  const bots = options.bot?.map((name) => entryNamed(given, name)) ?? given.entries;
  const { terms } = given;
  const seats = bots.length + 1;
  if (isFreezeout(terms))
    throw new InputError("a person cannot play a freezeout. Name its bots in place of its config");
  if (seats > MAX_SEATS)
    throw new InputError(`a table has room for you and ${MAX_SEATS - 1} bots. Choose them with ${option("bot")}`);
  if (terms.start.length > seats || (typeof terms.rules.stack === "object" && terms.rules.stack.length !== seats))
    throw new InputError(`the config sets cards or stacks for ${terms.seats} seats, and with you there are ${seats}`);
  const person: Entry = {
    name: takeName("hero", new Set(bots.map(({ name }) => name))),
    source: { kind: "module", path: join(BUILTIN_ROOT, PERSON), builtin: true, sandbox: false },
    params: {},
    files: [],
    repeatable: true,
    concurrency: null,
    version: null,
    place: "play",
  };
  const seed = options.seed === undefined ? randomBytes(16).toString("hex") : terms.seed;
  return {
    ...given,
    entries: [person, ...bots],
    terms: { ...terms, format: "table", seats, seed, duplicate: false },
    length: countUpTo(options.hands ?? MOST_HANDS, option("hands"), MOST_HANDS),
    sample: null,
    record: true,
    rankBy: "mean",
  };
}

async function playTurns(dispatcher: Dispatcher, person: Terminal, onScene: (scene: Scene) => void): Promise<void> {
  let input: Reply = null;
  for (let round = 0; round < dispatcher.schedule.rounds;) {
    const scenes: Scene[] = (await dispatcher.once({ name: "turn", input, from: round, to: round + 1 })).value;
    for (const scene of scenes) onScene(scene);
    const turn = scenes.find(({ view }) => view !== null);
    const move = turn && (await dispatcher.unlessStopped(person.choose(turn.view!)));
    if (move === "q") break;
    input = turn ? { ...turn.match, moves: [turn.match.moves[0]! + move!] } : null;
    if (!turn) round++;
  }
}

/** Sums up the game as a run of just the hands that were finished. No bot is asked. */
async function summarizeGame(
  { job: begun, pool, botLog }: Dispatcher,
  matches: RecordedMatch[],
  state: RunState,
  folder: ResultsFolder | null,
): Promise<Summary> {
  const job = { ...begun, length: matches.reduce((sum, { deals }) => sum + deals, 0) };
  // The record has what was played for a bot that broke down, even if that has ended the game.
  botLog.breakdowns.length = 0;
  const dispatcher = new Dispatcher(job, pool, undefined, botLog);
  const { rounds, fullRounds, lastDeals } = dispatcher.schedule;
  const known = ({ from, to }: { from: number; to: number }): RecordedMatch[] => matches.slice(from, to);
  for await (const piece of dispatcher.rounds({ name: "play", input: null, from: 0, to: rounds, known })) {
    if (piece.from < fullRounds) addTotals(state.totals, piece.value.totals);
    else state.short = { deals: lastDeals, totals: piece.value.totals };
  }
  const summary = summarize(job, state);
  folder?.record.add(new Chunker(matches).finish(), { from: 0, to: rounds }, botLog.meter.calls);
  await folder?.end(job, summary, true);
  return summary;
}

function scoreOf(summary: Summary | null, name: string, seed: string, out: string | undefined): Score {
  const { hands = 0, chips = 0, bb100 = null, ci95 = null } = summary?.bots.find((row) => row.name === name) ?? {};
  const faults = summary?.bots.reduce((sum, row) => sum + row.faults, 0) ?? 0;
  const isSure = (summary?.rounds ?? 0) >= FEWEST_TELLING_ROUNDS;
  const estimator = summary?.estimator ?? null;
  return { hands, chips, bb100, ci95: isSure ? ci95 : null, estimator, faults, seed, folder: (summary && out) ?? null };
}
