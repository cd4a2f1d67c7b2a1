import { drawText, markedTable } from "../../output/table.js";
import { counted, formatCount, formatInterval, formatSigned, paragraph, printable } from "../../output/text.js";
import { describeSetting } from "./grid.js";
import type { Sweep } from "./sweep.js";

const SETTINGS_SHOWN = 15;

/** The search as a table, and then the one figure that can be trusted. */
export function formatSweep(result: Sweep): string {
  const { bot, settings, confirmation } = result;
  const keys = Object.keys(settings[0]!.params);
  const rows = settings.map(({ params, hands, bb100, behind, dropped }, place) => [
    ...keys.map((key) => JSON.stringify(params[key])),
    formatCount(hands),
    formatSigned(bb100),
    ...(place === 0 ? ["", "winner"] : [behind.toFixed(2), dropped ? "dropped" : ""]),
  ]);
  const table = drawText(markedTable(keys, ["hands", "bb100", "behind"], rows.slice(0, SETTINGS_SHOWN)));
  const more = settings.length - SETTINGS_SHOWN;
  const { difference, ci95, hands, seed } = confirmation;
  const figure = `${formatSigned(difference)} bb100 (${formatInterval(ci95)})`;
  return [
    paragraph(
      `${counted(settings.length, "setting")} of ${bot} on the same deals, seed ${result.seed}. The search's figures flatter its winner:`,
    ),
    more > 0 ? `${table}\nand ${formatCount(more)} more, which --json lists` : table,
    [
      paragraph(`Winner: ${describeSetting(settings[0]!.params)}`),
      paragraph(`Against the present setting, on ${counted(hands, "fresh hand")} (seed ${seed}):`),
      paragraph(`${figure}. ${adviceOf(result)}`),
      ...(ci95 !== null && ci95[0] > 0 ? [printable(`  params: ${JSON.stringify(result.best)}`)] : []),
    ].join("\n"),
  ].join("\n\n");
}

function adviceOf({ confirmation: { ci95, tellingRounds } }: Sweep): string {
  if (tellingRounds === 0) return "The two played alike: keep the present one.";
  if (ci95 !== null && ci95[0] > 0) return "The gain is confirmed. To take it:";
  return ci95 !== null && ci95[1] < 0 ? "The present one is better: keep it." : "That does not confirm a gain.";
}
