/** Wins are blue and losses orange, a pair that every kind of colour vision tells apart; and each also has its sign. */
export const PAGE_STYLE = `
:root {
  color-scheme: light dark;
  --page: #f4f3ef; --paper: #fff; --ink: #1c2127; --soft: #5b6470; --rule: #e4e4e0; --wash: #f4f4f1;
  --win: #1669b2; --loss: #d2600f; --felt: #1d5446; --rail: #33291f;
  --c0: #0072b2; --c1: #d55e00; --c2: #008a65; --c3: #b85c92; --c4: #b07d00; --c5: #5b6470;
}
@media screen and (prefers-color-scheme: dark) {
  :root:not(.light) {
    --page: #111418; --paper: #1a1f25; --ink: #e9ecef; --soft: #9ea8b3; --rule: #2e353d; --wash: #232a32;
    --win: #4a9fe3; --loss: #e8853d; --felt: #174236; --rail: #0c0e10;
    --c0: #56b4e9; --c1: #f08a45; --c2: #36c59d; --c3: #e094c0; --c4: #e8c547; --c5: #aab3bd;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  margin: 0 auto; padding: 36px 20px 48px; max-width: 1100px; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, "Liberation Sans", sans-serif;
  font-variant-numeric: tabular-nums; overflow-wrap: anywhere;
}
h1 { margin: 2px 0 6px; font-size: 36px; line-height: 1.15; letter-spacing: -.02em; }
h2 { margin: 0 0 2px; font-size: 20px; letter-spacing: -.01em; }
h3 { margin: 22px 0 8px; font-size: 15px; }
p { margin: 8px 0; }
.brand { margin: 0; color: var(--soft); font-size: 12px; font-weight: 600; letter-spacing: .1em; text-transform: uppercase; }
.verdict { max-width: 46em; font-size: 19px; }
.facts { display: flex; flex-wrap: wrap; gap: 8px 36px; margin: 18px 0 22px; }
dt { color: var(--soft); font-size: 13px; }
dd { margin: 0; }
.facts dd { font-size: 18px; font-weight: 600; }
.recipe { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(400px, 100%), 1fr)); gap: 12px 32px; margin-bottom: 0; }
.warning { padding: 10px 14px; border-left: 4px solid var(--loss); border-radius: 4px; background: var(--paper); }
.hint { color: var(--soft); font-size: 13px; }
section { margin: 16px 0; padding: 22px 26px; border: 1px solid var(--rule); border-radius: 12px; background: var(--paper); }
code { display: inline-block; padding: 2px 6px; border-radius: 5px; background: var(--wash); font: 13px ui-monospace, Menlo, Consolas, monospace; }
button {
  min-height: 36px; padding: 5px 14px; border: 1px solid var(--rule); border-radius: 8px;
  background: var(--wash); color: inherit; font: inherit; cursor: pointer;
}
button:hover { border-color: var(--soft); }
button[aria-pressed="true"], button.main { border-color: var(--ink); background: var(--ink); color: var(--paper); }
button:disabled, button[aria-disabled="true"] { opacity: .45; cursor: default; }
:focus-visible { outline: 3px solid var(--win); outline-offset: 2px; }
button small { display: block; opacity: .8; font-size: 12px; }
.choices { display: flex; flex-wrap: wrap; gap: 6px; margin: 10px 0; }

.scroll { overflow-x: auto; }
table { width: 100%; margin-top: 14px; border-collapse: collapse; white-space: nowrap; }
th, td { padding: 7px 10px; border-bottom: 1px solid var(--rule); text-align: right; }
tbody tr:last-child > * { border-bottom: 0; }
thead th { color: var(--soft); font-size: 13px; font-weight: 500; }
.text { text-align: left; }
td.text { white-space: normal; overflow-wrap: break-word; }
td button { min-height: 28px; padding: 2px 10px; white-space: nowrap; }
.shade { display: block; margin: -5px -8px; padding: 5px 8px; border-radius: 4px; background: color-mix(in srgb, var(--own) var(--share), transparent); print-color-adjust: exact; }
.shade small, td > small { display: block; color: var(--soft); }
pre { margin: 8px 0; padding: 10px 12px; border-radius: 8px; background: var(--wash); font: 13px/1.4 ui-monospace, Menlo, Consolas, monospace; white-space: pre-wrap; }
.bidi { unicode-bidi: isolate; }
.meter {
  display: inline-block; width: 84px; height: 8px; margin-left: 8px; border-radius: 4px;
  background: linear-gradient(90deg, var(--soft) var(--share), var(--rule) 0);
}

figure { min-width: 0; margin: 0; break-inside: avoid; }
figcaption, .caption { display: flex; gap: 12px; align-items: start; justify-content: space-between; margin-bottom: 10px; color: var(--soft); font-size: 14px; }
.buttons { display: flex; flex: none; gap: 6px; }
.save, .csv {
  min-height: 28px; padding: 4px 9px; border: 1px solid var(--rule); border-radius: 8px; background: none;
  color: inherit; font-size: 12px; text-decoration: none;
}
.csv:hover { border-color: var(--soft); }
.readout { position: sticky; bottom: 0; min-height: 1.5em; margin: 4px 0 0; font-size: 13px; pointer-events: none; }
.readout:not(:empty) { background: var(--paper); }
.three { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(280px, 100%), 1fr)); gap: 24px; }
.three figcaption { align-items: center; color: var(--ink); font-weight: 600; }
.three .save { color: var(--soft); font-weight: 400; }
.narrow { display: none; }
svg { display: block; width: 100%; height: auto; font-size: 13px; }
.fit svg { width: auto; max-width: 100%; }
.map > div { display: grid; width: max-content; }
.map svg { grid-area: 1 / 1; width: auto; outline: none; }
.map:has(:focus-visible) { outline: 3px solid var(--win); outline-offset: 2px; }
.pinned { position: sticky; left: 0; background: var(--paper); }
text { fill: var(--ink); }
.soft { fill: var(--soft); font-size: 12px; }
.small { font-size: 11px; }
.tiny { font-size: 10px; }
.strong { font-weight: 600; }
.mid { text-anchor: middle; }
.end { text-anchor: end; }
.grid { stroke: var(--rule); }
.axis { stroke: var(--soft); }
.win { --own: var(--win); } .loss { --own: var(--loss); }
.c0 { --own: var(--c0); } .c1 { --own: var(--c1); } .c2 { --own: var(--c2); }
.c3 { --own: var(--c3); } .c4 { --own: var(--c4); } .c5 { --own: var(--c5); }
.bar, .tip { fill: var(--own); }
.blank { fill: var(--wash); }
.stem { stroke: var(--own); stroke-width: 18; stroke-opacity: .55; }
.whisker { fill: none; stroke: var(--ink); stroke-width: 1.5; }
.dot { fill: var(--ink); }
.band { fill: var(--own); fill-opacity: .18; }
.crowded:not(.picked) .band { fill-opacity: .03; }
.line { fill: none; stroke: var(--own); stroke-width: 2; stroke-linejoin: round; }
.lead { stroke: var(--own); }
.ring { fill: var(--paper); stroke: var(--own); stroke-width: 1.5; }
.ground { fill: var(--paper); }
.target { fill: var(--ink); fill-opacity: 0; }
.picked:not(.series) { outline: 2px solid var(--ink); outline-offset: -1px; }
svg:has(.series.picked) .series:not(.picked) { opacity: .2; }

#viewer { margin-top: 16px; border-radius: 12px; }
.felt {
  padding: 22px 56px; border: 10px solid var(--rail); border-radius: 130px; color: #fff;
  background: radial-gradient(ellipse, #ffffff1f, #0000 70%) var(--felt);
}
.side { display: flex; gap: 8px; justify-content: space-evenly; }
#near { flex-direction: row-reverse; }
.centre { display: flex; gap: 12px; align-items: center; justify-content: center; height: 70px; }
#pot { padding: 4px 18px; border-radius: 20px; background: #0006; font-size: 17px; font-weight: 600; }
.seat { flex: 0 1 226px; min-width: 0; padding: 5px 7px; border: 2px solid #0000; border-radius: 10px; background: #0004; }
.seat.acting { border-color: #ffe08a; }
.seat.folded .cards { opacity: .35; }
.seat.won { border-color: #ffe08a; background: #0008; }
.badge { padding: 1px 6px; border-radius: 8px; background: #ffe08a; color: #14181c; font-weight: 700; }
.name, .said { display: block; min-height: 1.5em; }
.name { font-weight: 600; }
.hero .name::before { content: "★ "; color: #ffe08a; }
.said { font-size: 13px; }
.cards { display: flex; gap: 2px; margin: 2px 0; }
.card {
  display: grid; flex: none; place-content: center; width: 28px; height: 42px; border-radius: 4px; background: #fff;
  color: #14181c; font-size: 16px; font-weight: 700; line-height: 1.05; text-align: center; white-space: nowrap;
}
.seat .card { width: calc((100% - 12px) / 7); }
.card.red { color: #b3141e; }
.card.down { background: repeating-linear-gradient(45deg, #c3ccd6 0 3px, #e3e8ee 3px 6px); }
.card.unseen { color: #5b6470; }
.remark { display: block; color: var(--soft); font-size: 14px; }
#story { min-height: 3em; margin: 12px 0 0; font-size: 16px; text-align: center; }
.controls { display: flex; margin-bottom: 10px; gap: 6px; align-items: center; justify-content: center; white-space: nowrap; }
#step { flex: 0 1 360px; min-width: 0; accent-color: var(--win); }
#viewer .hint { text-align: center; }

@media screen {
  td.text:has(small) { min-width: 16em; }
  .stacked thead { display: none; }
  .stacked, .stacked tbody { display: block; }
  .stacked tr { display: flex; flex-wrap: wrap; gap: 2px 8px; align-items: end; padding: 8px 0; border-bottom: 1px solid var(--rule); }
  .stacked td { min-width: 60px; padding: 0; border: 0; overflow-wrap: anywhere; text-align: left; }
  .stacked td:empty { display: none; }
  .stacked td::before { content: attr(data-title); display: block; color: var(--soft); font-size: 11px; }
  .stacked td:is(:first-child, [data-title="#"] + td) { font-weight: 600; }
  .stacked td:is(:first-child, [data-title="#"] + td)::before { content: none; }
  .stacked td.text:first-child { flex-basis: 100%; }
  .stacked [data-title="#"] { min-width: 24px; align-self: start; }
  .stacked [data-title="#"] + td { flex-basis: calc(100% - 40px); }
}
@media screen and (max-width: 860px) {
  .wide { display: none; }
  .narrow { display: block; max-width: 460px; margin: auto; }
}
@media screen and (max-width: 700px) {
  body { padding: 22px 8px; }
  header { padding: 0 8px; }
  h1 { font-size: 28px; }
  .verdict { font-size: 17px; }
  .facts { display: grid; grid-template-columns: repeat(3, auto); gap: 8px; }
  section { padding: 16px 12px; }
  table { font-size: 13px; }
  th, td { padding: 6px 4px; }
  .buttons { flex-direction: column; }
  .meter { display: none; }
  .shade { margin: -4px -3px; padding: 4px 3px; }
  .felt { padding: 10px 4px; border-width: 5px; border-radius: 26px; }
  .side { flex-wrap: wrap; gap: 4px; }
  .seat { flex-basis: calc(50% - 4px); padding: 3px; }
  .card { height: 34px; font-size: 13px; }
  .centre { height: 52px; }
  .controls { flex-wrap: wrap; }
  #step { flex-basis: 100%; order: 1; }
}
@media print {
  body { padding: 0; background: none; font-size: 12px; }
  section { padding: 8px 0; border: 0; }
  h2, h3, .caption { break-after: avoid; }
  tr, .panel { break-inside: avoid; }
  table, thead th { font-size: 10px; }
  th, td { padding: 3px 5px; }
  td.text { overflow-wrap: anywhere; }
  .shade { margin: -2px -4px; padding: 2px 4px; }
  td button { min-height: 0; padding: 0; border: 0; background: none !important; color: inherit !important; }
  .scroll { overflow: visible; }
  .map > div, .map svg { width: 100%; }
  svg { max-height: 220mm; }
  .three { grid-template-columns: repeat(3, 1fr); gap: 12px; }
  .panel[hidden] { display: block !important; }
  .buttons, .readout, .guide, .pinned, .meter, .choices, .panel h3.hands, #viewer { display: none !important; }
}
`;
