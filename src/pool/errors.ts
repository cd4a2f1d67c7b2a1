import { InputError, Outage } from "../base/errors.js";
import { AFTER_HAND, BEFORE_PLAY, type Evidence, type FaultKind } from "../bot/fault.js";
import { withoutKeys } from "../hosts/credentials.js";
import { addressOf, describeAddress, type HandAddress } from "../match/kind.js";
import type { Job } from "./job.js";
import type { FaultReport, Outcome } from "./task.js";

/** A bot's fault, as users see it. */
export interface BotFault {
  readonly bot: string;
  readonly kind: FaultKind;
  /** What the bot did, to follow its name: `threw TypeError: …`. */
  readonly message: string;
  /** The hand, or `null` if the fault came between calls to the bot. */
  readonly address: HandAddress | null;
  /** The place in the bot's own source and the line itself, if they are known. */
  readonly where: string | null;
}

/** A bot faulted in play, and play could not go on. The command exits with 3. */
export class BotFaultError extends Error {
  override readonly name: string = "BotFaultError";
  readonly code = "RAZZ_BOT_FAULT";
  readonly fault: BotFault;
  /** The seed that was being played, which may have been drawn for this run. */
  readonly seed: string;

  /** @internal */
  constructor(message: string, fault: BotFault, seed: string) {
    super(message);
    this.fault = fault;
    this.seed = seed;
  }
}

// Turns what workers report into the errors that users see. These reach the logs and reports of CI, so they hold no key.

export function botFaultOf(job: Job, { entry, call, kind, message, where }: FaultReport): BotFault {
  const address = call && addressOf(job.terms, { ...call, table: job.tableNumbers?.[call.table] ?? call.table });
  return {
    bot: job.entries[entry]!.name,
    kind,
    message: withoutKeys(message),
    address,
    where: where && withoutKeys(where),
  };
}

/** Who did what, at which hand, and where in its source. */
export function describeFault(job: Job, report: FaultReport): string {
  const { bot, message, address } = botFaultOf(job, report);
  const moment =
    report.call?.hand === BEFORE_PLAY
      ? "in its factory, before "
      : report.call?.step === AFTER_HAND
        ? "in onHandEnd, after "
        : "at ";
  const when = address ? ` ${moment}${describeAddress(address)}` : "";
  return `bot "${bot}" faulted${when}: it ${message}${describeEvidence(report)}`;
}

/** The lines that go under a fault's message. */
export function describeEvidence({ where, detail }: Evidence): string {
  const lines = [...(where ? [`at ${where}`] : []), ...(detail?.split("\n") ?? [])];
  return withoutKeys(lines.map((line) => `\n  ${line}`).join(""));
}

/** A fault that play cannot go on from. It carries the report, for whoever stores it. */
export class FaultStop extends BotFaultError {
  constructor(
    job: Job,
    readonly report: FaultReport,
  ) {
    super(describeFault(job, report), botFaultOf(job, report), job.terms.seed);
  }
}

/** For a fault in a hand that may be an imagined one, which has no number to replay it by. */
export function withoutAddress({ fault, report, seed }: FaultStop): BotFaultError {
  const message = `bot "${fault.bot}" faulted: it ${fault.message}${describeEvidence(report)}`;
  return new BotFaultError(message, { ...fault, address: null }, seed);
}

export function loadError(job: Job, faults: readonly FaultReport[]): InputError {
  return new InputError(
    faults
      .toSorted((a, b) => a.entry - b.entry)
      .map(({ entry, message, ...evidence }) => {
        const { place, name } = job.entries[entry]!;
        return `${place}: bot "${name}" does not load: ${withoutKeys(message)}${describeEvidence(evidence)}`;
      }),
  );
}

/** Why a task was not done. */
export function errorOf(job: Job, outcome: Exclude<Outcome, { kind: "done" }>): Error {
  if (outcome.kind === "unloadable") return loadError(job, outcome.faults);
  if (outcome.kind === "refused") return new (outcome.isOutage ? Outage : InputError)(outcome.problems);
  if (outcome.kind !== "bug") return new FaultStop(job, outcome.fault);
  return Object.assign(new Error(`a worker failed: ${outcome.stack}`), { stack: outcome.stack });
}
