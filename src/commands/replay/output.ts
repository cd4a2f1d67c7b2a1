import { describeAddress } from "../../match/address.js";
import { describeStakes, handBlocks, noteLines } from "../../output/hand.js";
import { paragraph, printable } from "../../output/text.js";
import { PHH_FILE, type Replay } from "./replay.js";

/** A replayed hand as `razz replay` prints it. */
export function formatReplay({ source, seed, address, as, story, notes, graded }: Replay): string {
  const which = seed === null && PHH_FILE.test(source) ? `hand ${address.hand}` : describeAddress(address);
  const heading = [
    printable(`${source}: ${which}${seed === null ? "" : `, seed ${seed}`}${as === null ? "" : `, as ${as} saw it`}`),
  ];
  if (story) heading.push(describeStakes(story));
  if (graded) heading.push(paragraph(`$ marks what each choice was worth, in chips. ${graded.note}`));
  const end = !story ? ["The hand is never dealt."] : story.pots.length === 0 ? ["The hand stops here."] : [];
  return [heading, noteLines(notes, "start"), ...(story ? handBlocks(story, notes) : []), end]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
