import type { HandPosition } from "../../match/address.js";
import { isBreakdown } from "../../match/fault.js";
import { disqualified, makeConduct, storedFaults } from "../../runner/conduct.js";
import { loadError } from "../../runner/fault-errors.js";
import type { Session } from "../../runner/session.js";
import type { OpenSession } from "../../runner/with-workers.js";
import type { HandSource } from "../hand-source.js";
import type { Retold, Wanted } from "./task.js";

/** Plays single hands of a config or a run again. */
export interface Replayer {
  readonly session: Session;
  retell(position: HandPosition, inspect?: Wanted["inspect"]): Promise<Retold>;
}

export async function openReplayer(open: OpenSession, { job, run }: HandSource): Promise<Replayer> {
  const { conduct = makeConduct(), stoppedBy = null } = run?.ledger ?? {};
  const breakdowns = [...conduct.breakdowns, ...(stoppedBy && isBreakdown(stoppedBy) ? [stoppedBy] : [])];
  const stored = storedFaults({ ...conduct, breakdowns });
  // The session would leave out the tables of a disqualified bot, whose hands are the very ones that its author wants.
  const out = disqualified(conduct);
  const session = await open(
    { ...job, terms: { ...job.terms, onFault: "fold" } },
    { ...makeConduct(), breakdowns: breakdowns.filter(({ entry }) => !out.has(entry)) },
  );
  session.onSetback = () => {};

  return {
    session,
    async retell(position, inspect = null) {
      const { round, table } = position;
      // Whoever brings a debugger to the hand of a hang wants to step into it.
      const isDebugged = ({ call }: (typeof stored)[number]): boolean =>
        inspect !== null && Math.max(call.hand, 0) === position.hand;
      if (inspect) session.conduct.breakdowns.length = 0;
      const input = {
        ...position,
        onFault: job.terms.onFault,
        stored: stored.filter((fault) => !isDebugged(fault)),
        inspect,
      };
      const plan = { name: "analysis/replay/task", input, from: round, to: round + 1, tables: [table] };
      const { value } = await session.once<Wanted, Retold | null>(plan);
      if (value !== null) return value;
      throw loadError(
        job,
        session.conduct.unloadable.length > 0 ? session.conduct.unloadable : session.conduct.breakdowns.slice(-1),
      );
    },
  };
}
