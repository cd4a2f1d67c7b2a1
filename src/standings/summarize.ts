import { isBuiltIn, isSandboxed, PERSON, sha256 } from "../hosts/packed.js";
import { kindOf, scheduleOf } from "../match/kind.js";
import { isFreezeout } from "../match/terms.js";
import type { Job } from "../pool/job.js";
import type { PlayOptions, StandingsSoFar } from "../pool/play-options.js";
import { type Gauntlet, gauntletOf, type HeadsUp, headsUpOf } from "../stats/head-to-head.js";
import { FEWEST_TELLING_ROUNDS } from "../stats/stopping.js";
import { disqualified, hitLimit, STRIKES, strikesOf } from "./bot-log.js";
import { rankingOf } from "./ranking.js";
import { countRounds, digestAt, handsAt, handsPlayed, type RunState, waitingTables } from "./run-state.js";
import { isGauntlet, isSampled, NO_WINNINGS, Standings } from "./standings.js";
import { type Row, STATISTICS_VERSION, type Summary } from "./summary.js";

/** The summary of what a run's state holds. `onProgress` hears how far the ranking has got, which can take long. */
export function summarize(job: Job, state: RunState, onProgress?: PlayOptions["onProgress"]): Summary {
  const rounds = countRounds(state);
  const share = rounds / scheduleOf(job.terms, job.length).rounds;
  const onRanked = (ranked: number): void => onProgress?.({ hands: handsPlayed(state), share, workers: 1, ranked });
  const standings = new Standings(job, state);
  const inPlay = standings.tables;
  const ranked = standings.rows();
  const ranking = rankingOf(job, state, onRanked);
  const ordered = ranking?.places.map(({ name }) => ranked.find((row) => row.name === name)!) ?? ranked;
  const tables = inPlay.map((at) => ({ table: at + 1, hands: handsAt(state, at), bots: standings.at([at]).rows() }));
  const doubts = whyNotReproducible(job, state);
  const freshCards = namesOf(job, state.botLog.fresh);
  const places = job.reused?.places.flatMap((place, entry) => (place ? { name: job.entries[entry]!.name, place } : []));
  return {
    format: "razz-summary/1",
    statisticsVersion: STATISTICS_VERSION,
    seed: job.terms.seed,
    estimator: job.terms.estimator,
    complete: share === 1 && inPlay.length > 0 && state.stoppedBy === null && state.unasked.length === 0,
    reproducible: doubts.length === 0,
    hands: tables.reduce((sum, { hands }) => sum + hands, 0),
    rounds,
    digest: sha256(inPlay.map((table) => digestAt(state, table).join(" ")).join("\n")).slice(0, 16),
    handsSaved: job.terms.estimator === "adjusted" ? handsSavedBy(ranked) : null,
    ...(freshCards.length > 0 && { freshCards }),
    warnings: [...warningsOf(job, state, standings), ...doubts],
    bots: [...ordered, ...unranked(job, state, standings)],
    ...(ranking && { ranking }),
    ...(job.reused && { reused: { digest: job.reused.digest, places: places! } }),
    ...(isGauntlet(job) && { gauntlet: gauntlet(job, standings) }),
    ...(job.terms.seats === 2 && inPlay.length > 1 && { headsUp: headsUp(job, standings, ranked) }),
    tables,
  };
}

/** The mean scores alone, which cost little. */
export function standingsSoFar(job: Job, state: RunState): StandingsSoFar | undefined {
  if (countRounds(state) === 0) return undefined;
  const standings = new Standings(job, state);
  const bots = standings.subjects.slice(0, isGauntlet(job) ? 1 : undefined).map((subject) => {
    const { mean, ci95 } = standings.score(subject);
    const margin = ci95 && standings.tellingRounds(subject) >= FEWEST_TELLING_ROUNDS ? ci95[1] - mean : null;
    return { name: standings.nameOf(subject), mean, margin };
  });
  return { measure: isFreezeout(job.terms) ? "prize share" : "bb100", bots: bots.toSorted((a, b) => b.mean - a.mean) };
}

/** In the order of the config. */
function namesOf({ entries }: Job, some: readonly number[]): string[] {
  return entries.flatMap(({ name }, entry) => (some.includes(entry) ? name : []));
}

function handsSavedBy(rows: readonly Row[]): number | null {
  const varianceOf = (stderrs: (number | null)[]): number =>
    stderrs.reduce<number>((sum, stderr) => sum + (stderr ?? 0) * (stderr ?? 0), 0);
  const adjusted = varianceOf(rows.map(({ stderr }) => stderr));
  return adjusted === 0 ? null : varianceOf(rows.map(({ raw }) => raw.stderr)) / adjusted;
}

/** The disqualified, and before them any entry that met nobody else. */
function unranked(job: Job, { botLog }: RunState, standings: Standings): Row[] {
  const reasons = disqualified(botLog);
  const nothing = { hands: 0, chips: 0, ...NO_WINNINGS, raw: NO_WINNINGS, winRate: 0, tiedWith: [] };
  const rows = job.entries.flatMap(({ name }, entry): Row | [] => {
    const reason = reasons.get(entry);
    if (standings.subjects.some((subject) => subject.entry === entry)) return [];
    if (reason === undefined) return { name, status: "ok", ...nothing, faults: 0 };
    // Each shard counts its own strikes, where one machine would have stopped at the last.
    const faults = Math.min(strikesOf(botLog, entry).length, STRIKES);
    return { name, status: "disqualified", reason, ...nothing, faults };
  });
  return rows.toSorted((a, b) => +(a.status === "disqualified") - +(b.status === "disqualified"));
}

function gauntlet(job: Job, whole: Standings): Gauntlet {
  const meetings = whole.subjects.slice(1).map(({ entry }) => {
    const shared = whole.at(whole.tables.filter((table) => job.tables[table]!.includes(entry)));
    const [first, rival] = [shared.subjects[0]!, shared.subjects.find((subject) => subject.entry === entry)!];
    const lead = shared.score(first, job.terms.seats === 2 ? undefined : rival);
    return { ...shared.rowOf(first), name: whole.nameOf(rival), lead, tested: shared.difference(first, rival) };
  });
  return gauntletOf(job.entries[0]!.name, meetings, Math.min(...meetings.map(({ lead }) => lead.rounds)));
}

function headsUp({ rankBy }: Job, whole: Standings, ranked: readonly Row[]): HeadsUp {
  const duels = whole.tables.map((table) => {
    const duel = whole.at([table]);
    const [first, second] = [duel.subjects[0]!, duel.subjects[1]!];
    return { first: duel.nameOf(first), second: duel.nameOf(second), lead: duel.difference(first, second) };
  });
  const names = ranked.map(({ name }) => name);
  const found = headsUpOf(names, duels, duels[0]!.lead.rounds);
  // Farming is a fault of the mean alone.
  return rankBy === "mean" ? found : { ...found, farming: null };
}

/** Even in digits alone, this many characters hold over 64 bits. */
const SHORTEST_SAFE_SEED = 20;

function warningsOf(job: Job, state: RunState, { unsure }: Standings): string[] {
  const { terms, entries } = job;
  const rounds = countRounds(state);
  const isTooShort = rounds < FEWEST_TELLING_ROUNDS;
  return [
    isTooShort &&
      `The run is too short for its intervals to be trusted: they need ${FEWEST_TELLING_ROUNDS} rounds, and it has ${rounds}. ` +
        `Play more ${kindOf(terms).unit}${isFreezeout(terms) ? "" : ", or lower dealsPerMatch"}.`,
    !isTooShort &&
      unsure.length > 0 &&
      `Fewer than ${FEWEST_TELLING_ROUNDS} rounds had a result other than zero, so the intervals may be too narrow, for: ${namesOf(job, unsure).join(", ")}.`,
    waitingTables(state).length > 0 &&
      "These are the new tables alone. The reused tables join them once they have been played as far.",
    isSampled(job) &&
      "The tables are a sample, so the bots met different opponents. A score and its interval are for the bot's own " +
        "tables, and two bots are tied unless their gap is also too large to come from the draw of tables.",
    terms.seed.length < SHORTEST_SAFE_SEED &&
      entries.some(({ bot }) => isSandboxed(bot)) &&
      "The seed is short enough to guess, and a sandboxed bot that guesses it knows every card. " +
        `Leave the seed out to have one drawn, or give ${SHORTEST_SAFE_SEED} random characters or more.`,
    ...Object.entries(state.botLog.warnings).map(([entry, text]) => `Bot "${entries[+entry]!.name}" warns: ${text}`),
  ].filter((warning) => warning !== false);
}

/** Each reason why the same experiment may come out differently. */
function whyNotReproducible(job: Job, { botLog, unasked }: RunState): string[] {
  const [unrepeatable, fresh] = [namesOf(job, botLog.unrepeatable), namesOf(job, botLog.fresh)];
  const needOwnFolder = namesOf(job, botLog.needOwnFolder).filter((name) => !unrepeatable.includes(name));
  return [
    unasked.length > 0 && "The run stopped before its bots had shown that they repeat themselves.",
    ...unrepeatable.map((name) =>
      fresh.includes(name)
        ? `Bot "${name}" does not repeat itself, so its tables had fresh cards for every hand. If it learns from match to ` +
          "match, the interval is for its mean strength over this run, and not for its strength at the end."
        : `Bot "${name}" does not repeat itself, and was dealt the same cards more than once, so its score may rest on ` +
          "cards that it should not know.",
    ),
    ...needOwnFolder.map(
      (name) =>
        `Bot "${name}" plays the same only in its own folder, so it needs a file that is not stored with the run. ` +
        'List its data under "files" in its entry.',
    ),
    ...job.entries.flatMap(({ name, bot }) => [
      isBuiltIn(bot) && bot.main === PERSON && `"${name}" is a person, whose play only the record has.`,
      ...Object.keys(bot.unstored)
        .toSorted()
        .map((file) => `Bot "${name}" reads ${file}, which ${bot.unstored[file]}, and so is not stored with the run.`),
    ]),
    botLog.joined &&
      "Slow bots took up their matches where the run had stopped, and were not asked about the earlier hands again. " +
        "What a bot remembers from its own decisions was lost there, so a run with no stop may come out differently.",
    ...(botLog.outByShard ?? []).map(
      (entry) =>
        `A shard disqualified bot "${job.entries[entry]!.name}" for breakdowns at tables that one machine would have left ` +
        "out by then, so a run without shards may come out differently.",
    ),
    (botLog.unloadable.some(hitLimit) || botLog.breakdowns.some((fault) => hitLimit(fault) || !fault.call)) &&
      "Time or memory decided some of the play, so another run may come out differently.",
  ].filter((reason) => reason !== false);
}
