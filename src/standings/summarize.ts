import { isBuiltIn, isSandboxed, PERSON, sha256 } from "../hosts/packed.js";
import { kindOf, scheduleOf } from "../match/kind.js";
import { isFreezeout } from "../match/terms.js";
import type { Job, Reused } from "../pool/job.js";
import type { PlayOptions, StandingsSoFar } from "../pool/play-options.js";
import { type Gauntlet, gauntletOf, type HeadsUp, headsUpOf } from "../stats/head-to-head.js";
import { FEWEST_TELLING_ROUNDS } from "../stats/stopping.js";
import { decidedByTheMachine, disqualified, STRIKES, strikesOf } from "./bot-log.js";
import { rankingOf } from "./ranking.js";
import {
  countedTables,
  countRounds,
  digestAt,
  handsAt,
  handsPlayed,
  type RunState,
  waitingTables,
} from "./run-state.js";
import { isGauntlet, isSampled, NO_WINNINGS, Standings } from "./standings.js";
import { type Place, type Row, STATISTICS_VERSION, type Summary } from "./summary.js";

/** The summary of what a run's state holds. `onProgress` hears how far the ranking has got, which can take long. */
export function summarize(job: Job, state: RunState, onProgress?: PlayOptions["onProgress"]): Summary {
  const rounds = countRounds(state);
  const share = rounds / scheduleOf(job.terms, job.length).rounds;
  const onRanked = (ranked: number): void => onProgress?.({ hands: handsPlayed(state), share, workers: 1, ranked });
  const { botLog } = state;
  const inPlay = countedTables(job, state);
  const standings = new Standings(job, state);
  const ranked = standings.rows().map((row) => ({ ...row, faults: row.faults + straysOf(job, state, row.name) }));
  const ranking = rankingOf(job, state, inPlay, onRanked);
  const rowOf = ({ name }: Place): Row => ranked.find((row) => row.name === name)!;
  const tables = inPlay.map((table) => ({
    table: table + 1,
    hands: handsAt(state, table),
    bots: standings.at([table]).rows(),
  }));
  const doubts = whyNotReproducible(job, state);
  const freshCards = botLog.fresh.toSorted((a, b) => a - b).map((entry) => job.entries[entry]!.name);
  return {
    format: "razz-summary/1",
    statisticsVersion: STATISTICS_VERSION,
    seed: job.terms.seed,
    estimator: job.terms.estimator,
    complete: share === 1 && inPlay.length > 0 && state.stoppedBy === null && state.unasked.length === 0,
    reproducible: doubts.length === 0,
    hands: tables.reduce((sum, { hands }) => sum + hands, 0),
    rounds,
    digest: digestOf(state, inPlay),
    handsSaved: job.terms.estimator === "adjusted" ? handsSavedBy(ranked) : null,
    ...(freshCards.length > 0 && { freshCards }),
    warnings: [...warningsOf(job, state, standings), ...doubts],
    bots: [...(ranking?.places.map(rowOf) ?? ranked), ...unranked(job, state, standings)],
    ...(ranking && { ranking }),
    ...(job.reused && { reused: { digest: job.reused.digest, places: earlierPlaces(job, job.reused) } }),
    ...(isGauntlet(job) && { gauntlet: gauntlet(job, standings, inPlay) }),
    ...(job.terms.seats === 2 && inPlay.length > 1 && { headsUp: headsUp(job, standings, ranked, inPlay) }),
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
    return { name: job.entries[subject.entry]!.name, mean, margin };
  });
  return { measure: isFreezeout(job.terms) ? "prize share" : "bb100", bots: bots.toSorted((a, b) => b.mean - a.mean) };
}

/** A bot's faults that came between calls to it, which belong to no table. */
function straysOf(job: Job, { botLog }: RunState, name: string): number {
  return botLog.breakdowns.filter(({ entry, call }) => call === null && job.entries[entry]!.name === name).length;
}

function earlierPlaces({ entries }: Job, { places }: Reused): Pick<Place, "name" | "place">[] {
  return places.flatMap((place, entry) => (place === null ? [] : { name: entries[entry]!.name, place }));
}

function digestOf(state: RunState, tables: readonly number[]): string {
  return sha256(tables.map((table) => digestAt(state, table).join(" ")).join("\n")).slice(0, 16);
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
  const rows = job.entries.flatMap(({ name }, entry): Row[] => {
    if (standings.subjects.some((subject) => subject.entry === entry)) return [];
    const reason = reasons.get(entry);
    const status = reason === undefined ? ({ status: "ok" } as const) : ({ status: "disqualified", reason } as const);
    // Each shard counts its own strikes, where one machine would have stopped at the last.
    const faults = reason === undefined ? 0 : Math.min(strikesOf(botLog, entry).length, STRIKES);
    return [
      { name, ...status, hands: 0, chips: 0, ...NO_WINNINGS, raw: NO_WINNINGS, winRate: 0, tiedWith: [], faults },
    ];
  });
  return rows.toSorted((a, b) => +(a.status === "disqualified") - +(b.status === "disqualified"));
}

function gauntlet(job: Job, whole: Standings, tables: readonly number[]): Gauntlet {
  const meetings = whole.subjects.slice(1).map(({ entry }) => {
    const shared = whole.at(tables.filter((table) => job.tables[table]!.includes(entry)));
    const [first, rival] = [shared.subjects[0]!, shared.subjects.find((subject) => subject.entry === entry)!];
    const { hands, chips } = shared.rowOf(first);
    const lead = shared.score(first, job.terms.seats === 2 ? undefined : rival);
    return { name: job.entries[entry]!.name, hands, chips, lead, tested: shared.difference(first, rival) };
  });
  return gauntletOf(job.entries[0]!.name, meetings, Math.min(...meetings.map(({ lead }) => lead.rounds)));
}

function headsUp(job: Job, whole: Standings, ranked: readonly Row[], tables: readonly number[]): HeadsUp {
  const duels = tables.map((table) => {
    const standings = whole.at([table]);
    const [first, second] = standings.subjects;
    return {
      first: job.entries[first!.entry]!.name,
      second: job.entries[second!.entry]!.name,
      lead: standings.difference(first!, second!),
    };
  });
  const found = headsUpOf(
    ranked.map(({ name }) => name),
    duels,
    duels[0]!.lead.rounds,
  );
  // Farming is a fault of the mean alone.
  return job.rankBy === "mean" ? found : { ...found, farming: null };
}

/** Even in digits alone, this many characters hold over 64 bits. */
const SHORTEST_SAFE_SEED = 20;

function warningsOf(job: Job, state: RunState, standings: Standings): string[] {
  const warnings: string[] = [];
  const unsure = standings.subjects.filter((subject) => standings.isUnsure(subject));
  const rounds = countRounds(state);
  if (rounds < FEWEST_TELLING_ROUNDS) {
    const { unit } = kindOf(job.terms);
    warnings.push(
      `The run is too short for its intervals to be trusted: they need ${FEWEST_TELLING_ROUNDS} rounds, and it has ${rounds}. ` +
        `Play more ${unit}${isFreezeout(job.terms) ? "" : ", or lower dealsPerMatch"}.`,
    );
  } else if (unsure.length > 0) {
    const names = unsure.map(({ entry }) => job.entries[entry]!.name).join(", ");
    warnings.push(
      `Fewer than ${FEWEST_TELLING_ROUNDS} rounds had a result other than zero, so the intervals may be too narrow, for: ${names}.`,
    );
  }
  if (waitingTables(state).length > 0)
    warnings.push("These are the new tables alone. The reused tables join them once they have been played as far.");
  if (isSampled(job)) {
    warnings.push(
      "The tables are a sample, so the bots met different opponents. A score and its interval are for the bot's own " +
        "tables, and two bots are tied unless their gap is also too large to come from the draw of tables.",
    );
  }
  if (job.terms.seed.length < SHORTEST_SAFE_SEED && job.entries.some(({ bot }) => isSandboxed(bot))) {
    warnings.push(
      "The seed is short enough to guess, and a sandboxed bot that guesses it knows every card. " +
        `Leave the seed out to have one drawn, or give ${SHORTEST_SAFE_SEED} random characters or more.`,
    );
  }
  for (const [entry, { name }] of job.entries.entries()) {
    const warning = state.botLog.warnings[entry];
    if (warning !== undefined) warnings.push(`Bot "${name}" warns: ${warning}`);
  }
  return warnings;
}

/** Each reason why the same experiment may come out differently. */
function whyNotReproducible(job: Job, { botLog, unasked }: RunState): string[] {
  const warnings: string[] = [];
  if (unasked.length > 0) warnings.push("The run stopped before its bots had shown that they repeat themselves.");
  for (const entry of botLog.unrepeatable.toSorted((a, b) => a - b)) {
    const start = `Bot "${job.entries[entry]!.name}" does not repeat itself`;
    warnings.push(
      botLog.fresh.includes(entry)
        ? `${start}, so its tables had fresh cards for every hand. If it learns from match to match, the interval is for ` +
            "its mean strength over this run, and not for its strength at the end."
        : `${start}, and was dealt the same cards more than once, so its score may rest on cards that it should not know.`,
    );
  }
  for (const entry of botLog.needOwnFolder.toSorted((a, b) => a - b)) {
    if (botLog.unrepeatable.includes(entry)) continue;
    warnings.push(
      `Bot "${job.entries[entry]!.name}" plays the same only in its own folder, so it needs a file that is not stored ` +
        'with the run. List its data under "files" in its entry.',
    );
  }
  for (const { name, bot } of job.entries) {
    if (isBuiltIn(bot) && bot.main === PERSON) warnings.push(`"${name}" is a person, whose play only the record has.`);
    for (const [file, why] of Object.entries(bot.unstored).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      warnings.push(`Bot "${name}" reads ${file}, which ${why}, and so is not stored with the run.`);
  }
  if (botLog.joined) {
    warnings.push(
      "Slow bots took up their matches where the run had stopped, and were not asked about the earlier hands again. " +
        "What a bot remembers from its own decisions was lost there, so a run with no stop may come out differently.",
    );
  }
  for (const entry of botLog.outByShard ?? []) {
    warnings.push(
      `A shard disqualified bot "${job.entries[entry]!.name}" for breakdowns at tables that one machine would have left ` +
        "out by then, so a run without shards may come out differently.",
    );
  }
  if (decidedByTheMachine(botLog))
    warnings.push("Time or memory decided some of the play, so another run may come out differently.");
  return warnings;
}
