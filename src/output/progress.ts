import { option } from "../base/errors.js";
import type { Pace } from "../play/asker.js";
import { type PlayOptions, type Progress, warn } from "../pool/play-options.js";
import { counted, formatRoughly, formatSeconds, formatSigned, printable, printableLines, widthOf } from "./text.js";

const BAR_WIDTH = 20;
const REDRAW_MS = 100;
/** Off a terminal, lines come this often at first, and then ever more rarely, so that a night's log stays short. */
const FIRST_LINE_MS = 2000;
const RAREST_LINE_MS = 60_000;
/** The rate is that of this much time, or of this many reports if they take longer. */
const RATE_MS = 10_000;
const FEWEST_REPORTS = 8;

/** Shows progress on standard error: a bar on a terminal, and plain lines anywhere else. */
export class ProgressMeter {
  private readonly stream = process.stderr;
  private readonly isBar = this.stream.isTTY === true && process.env["TERM"] !== "dumb";
  /** The reports that the rate is taken over. */
  private recent: (Progress & { at: number })[] = [];
  private began = 0;
  private timer: NodeJS.Timeout | null = null;
  private isDrawn = false;
  private isMidLine = false;
  private lineGap = FIRST_LINE_MS;
  private lineDue = 0;
  private drawnAt = 0;

  /** `unit` is what the reports' `hands` count. */
  constructor(private readonly unit: string = "hands") {}

  readonly onProgress = (progress: Progress): void => {
    const at = performance.now();
    this.recent.push({ ...progress, at });
    // A run starts slowly, while its bots load and are compiled, so its first half says little of the rest.
    const span = Math.min(RATE_MS, (at - this.began) / 2);
    while (this.recent.length > FEWEST_REPORTS && at - this.recent[1]!.at > span) this.recent.shift();
    if (this.recent.length > 1 && this.recent[0]!.hands === 0) this.recent.shift();
    if (!this.timer) {
      this.began = this.drawnAt = at;
      this.lineDue = at + this.lineGap;
      this.timer = setInterval(() => this.draw(), REDRAW_MS).unref();
    }
    // A ranking keeps the thread busy, so that the timer does not fire.
    if (progress.ranked !== undefined && at - this.drawnAt > REDRAW_MS) this.draw();
  };

  readonly onWarning = (text: string): void => this.onPrint(`${this.isMidLine ? "\n" : ""}${text}\n`);

  readonly onPrint = (text: string): void => {
    if (text === "") return;
    this.erase();
    this.stream.write(printableLines(text));
    this.isMidLine = !text.endsWith("\n");
  };

  stop(): void {
    if (this.timer) clearInterval(this.timer);
    this.timer = null;
    this.recent = [];
    this.erase();
    if (this.isMidLine) this.onPrint("\n");
  }

  private erase(): void {
    if (this.isDrawn) this.stream.write("\r\u001b[J");
    this.isDrawn = false;
  }

  private draw(): void {
    this.drawnAt = performance.now();
    const width = (this.stream.columns || 80) - 1;
    const standings = describeStandings(this.recent.at(-1)!, width);
    if (this.isBar) {
      if (this.isMidLine) this.onPrint("\n");
      const { share, ranked } = this.recent.at(-1)!;
      const filled = Math.round((ranked ?? share) * BAR_WIDTH);
      const line = `${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ${this.describe()}`;
      // The standings go on the next line, and the cursor comes back up.
      this.stream.write(`\r${line.slice(0, width)}\u001b[J${standings && `${standings}\u001b[A`}`);
      this.isDrawn = true;
    } else if (performance.now() >= this.lineDue) {
      this.onWarning(this.describe() + standings);
      this.lineGap = Math.min(1.5 * this.lineGap, RAREST_LINE_MS);
      this.lineDue = performance.now() + this.lineGap;
    }
  }

  private describe(): string {
    const [first, last] = [this.recent[0]!, this.recent.at(-1)!];
    if (last.ranked !== undefined) return `ranking the entries, ${Math.floor(100 * last.ranked)}%`;
    const seconds = (last.at - first.at) / 1000;
    const parts = [`${formatRoughly(last.hands)} ${this.unit}`];
    // The length of a pipe is not known.
    if (last.share > 0 || last.hands === 0) parts.unshift(`${Math.floor(100 * last.share)}%`);
    if (last.hands > first.hands) parts.push(`${formatRoughly((last.hands - first.hands) / seconds)} ${this.unit}/s`);
    if (last.share > first.share)
      parts.push(`${formatSeconds(((1 - last.share) * seconds) / (last.share - first.share))} left`);
    return [...parts, counted(last.workers, "worker")].join(", ");
  }
}

/** A further line with as many of the leaders as fit, or nothing. */
function describeStandings({ standings }: Progress, width: number): string {
  let line = "";
  for (const { name, mean, margin } of standings?.bots ?? []) {
    const score = `${printable(name)} ${formatSigned(mean)}${margin === null ? "" : ` ±${margin.toFixed(2)}`}`;
    const longer = line === "" ? `  ${standings!.measure} so far: ${score}` : `${line}, ${score}`;
    if (widthOf(longer) > width) break;
    line = longer;
  }
  return line && `\n${line}`;
}

/** A bot's pace is taken from the second half of this much time, or of so many hands. In the first half, it warms up. */
const TIMED = { ms: 800, hands: 15_000 };

/** Hears a task's {@link Pace}, and says once how long a worker's questions will take, if over a minute. */
export function warningOfPace(
  options: PlayOptions,
  name: string,
  questions: (pace: Pace) => number,
): (news: unknown) => void {
  const paces: Pace[] = [];
  let isTimed = false;
  return (news) => {
    if (isTimed) return;
    const pace = news as Pace;
    const from = paces.findLast(({ ms }) => ms <= pace.ms / 2);
    paces.push(pace);
    if (!from || (pace.ms < TIMED.ms && pace.hands < TIMED.hands)) return;
    isTimed = true;
    const msPerQuestion = (pace.ms - from.ms) / (pace.questions - from.questions);
    const seconds = (msPerQuestion * questions(pace)) / 1000;
    if (seconds < 60) return;
    warn(
      options,
      `Bot "${name}" takes about ${Number(msPerQuestion.toPrecision(1))} ms for each question about an imagined hand, so this will take roughly ${formatSeconds(seconds)}. ` +
        `${option("hands")} and ${option("effort")} lower that.`,
    );
  };
}
