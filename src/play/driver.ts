// The one loop that plays rounds: it hands their results to a rule, in order, until the rule is met, and reports progress.
import type { Dispatcher, Piece, Plan } from "./dispatcher.js";
import type { PlayOptions } from "../pool/play-options.js";
import type { ResultOf, TaskName } from "../pool/task.js";

/** What a command makes of the rounds that are played, and when it has had enough. */
export interface Rule<Result> {
  /** Takes the results in the order of their rounds. */
  add(piece: Piece<Result>): void | Promise<void>;
  /** Whether to stop. It is asked before play, and at each of the plan's looks. Default: play to the plan's end. */
  isMet?(): boolean | Promise<boolean>;
  /** The hands that have been added, earlier stages' too, and about how many there will be in the end. */
  hands(): { readonly played: number; readonly expected: number };
  /** The further hands that a task's news tells of, if any. They count as played until their round is added. */
  handsIn?(news: unknown): { readonly round: number; readonly hands: number } | undefined;
}

export interface Driving extends Pick<PlayOptions, "onProgress"> {
  /** The repeat check, which then watches the play. */
  readonly check?: Pick<Dispatcher, "rounds"> | undefined;
}

/**
 * Plays a plan until its rule is met or its rounds run out, and returns whether the rule was met. It throws as
 * `Dispatcher.rounds` does, and the rule then holds what was played.
 */
export async function playUntil<Name extends TaskName>(
  dispatcher: Dispatcher,
  plan: Plan<Name>,
  rule: Rule<ResultOf<Name>>,
  { check, onProgress }: Driving,
): Promise<boolean> {
  /** The hands of rounds that are not added yet, by round. */
  const underWay = new Map<number, number>();
  const report = (): void => {
    if (!onProgress) return;
    const { played, expected } = rule.hands();
    const hands = [...underWay.values()].reduce((sum, each) => sum + each, played);
    onProgress({ hands, share: Math.min(1, hands / Math.max(1, expected)), workers: dispatcher.pool.workers });
  };
  const onNews = (news: unknown): void => {
    plan.onNews?.(news);
    const more = rule.handsIn?.(news);
    if (more === undefined) return;
    underWay.set(more.round, (underWay.get(more.round) ?? 0) + more.hands);
    report();
  };

  report();
  if (await rule.isMet?.()) return true;
  for await (const piece of (check ?? dispatcher).rounds({ ...plan, onNews })) {
    await rule.add(piece);
    for (const round of underWay.keys()) if (round < piece.to) underWay.delete(round);
    report();
    if (piece.isLook && (await rule.isMet?.())) return true;
  }
  return false;
}
