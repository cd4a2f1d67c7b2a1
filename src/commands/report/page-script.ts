// What runs in the reader's browser. The page holds the compiled text, so it can import only types.
// It sets text and never markup, so a name cannot become any.
import type { ViewerHand } from "./viewer-hand.js";

const byId = (id: string): HTMLElement => document.getElementById(id)!;
const all = (selector: string, within: ParentNode = document): HTMLElement[] =>
  Array.from(within.querySelectorAll(selector));
const viewer = byId("viewer");
const slider = byId("step") as HTMLInputElement;
let hand: ViewerHand;

function element(className: string, ...children: (Node | string)[]): HTMLElement {
  const made = Object.assign(document.createElement("span"), { className });
  made.append(...children);
  return made;
}

function card(text: string, isDown: boolean): HTMLElement {
  if (text === "??") return element("card down unseen", "?");
  const suit = "cdhs".indexOf(text[1]!);
  const className = "card" + (isDown ? " down" : "") + (suit === 1 || suit === 2 ? " red" : "");
  return element(className, element("", text[0]!), element("", "♣♦♥♠"[suit]! + "\ufe0e"));
}

function show(wanted: number): void {
  const last = hand.steps.length - 1;
  const step = Math.max(0, Math.min(wanted, last));
  const [street, pot, actor, words, remark = ""] = hand.steps[step]!;
  const seats = hand.seats.map(({ name, isHero, isWinner, cards, result }, seat) => {
    const [when, , , did = ""] = hand.steps.slice(0, step + 1).findLast((each) => each[2] === seat) ?? [];
    const isHidden = hand.isAsSeen && !isHero && step < last;
    const held = cards
      .split(" ")
      .slice(0, street)
      .map((text, index) => (index < 2 || index === 6 ? card(isHidden ? "??" : text, true) : card(text, false)));
    const said = step === last ? result : when === street || did === "folds" ? did : "";
    const won = isWinner && step === last;
    const states = Object.entries({ hero: isHero, acting: seat === actor, folded: did === "folds", won });
    return element(
      ["seat", ...states.flatMap(([state, holds]) => (holds ? state : []))].join(" "),
      element("name", element("bidi", name)),
      element("cards", ...held),
      element("said", ...(won ? [element("badge", "Winner"), " "] : []), said),
    );
  });
  const half = Math.ceil(seats.length / 2);
  byId("far").replaceChildren(...seats.slice(0, half));
  byId("near").replaceChildren(...seats.slice(half));
  byId("community").replaceChildren(...(street === 7 && hand.community ? [card(hand.community, false)] : []));
  byId("pot").textContent = "Pot " + pot;
  byId("story").replaceChildren(
    ...(actor < 0 ? [words] : [element("bidi", hand.seats[actor]!.name), ` ${words}.`]),
    element("remark", remark),
  );
  slider.max = String(last);
  slider.value = String(step);
  for (const id of ["first", "back"]) byId(id).setAttribute("aria-disabled", String(step === 0));
  for (const id of ["next", "last"]) byId(id).setAttribute("aria-disabled", String(step === last));
}

function press(selector: string, chosen?: HTMLElement): void {
  for (const button of all(selector)) button.setAttribute("aria-pressed", String(button === chosen));
}

function chooseHand(button?: HTMLElement): void {
  press("[data-hand]", button);
  viewer.hidden = !button;
  if (!button) return;
  hand = JSON.parse(button.dataset.hand!) as ViewerHand;
  byId("command").textContent = hand.command;
  byId("terminal").hidden = hand.command === "";
  button.closest(".scroll, .choices")!.after(viewer);
  show(hand.opensAt);
}

function chooseBot(button: HTMLElement): void {
  press("[data-bot]", button);
  const panels = all(".panel");
  panels.forEach((panel, index) => (panel.hidden = String(index) !== button.dataset.bot));
  chooseHand(all("[data-hand]", panels[Number(button.dataset.bot)])[0]);
}

/** Picks out one mark of a chart, or none, and reads it out. */
function pick(chart: HTMLElement, mark: Element | null | undefined): void {
  for (const each of all(".picked", chart)) each.classList.remove("picked");
  mark?.classList.add("picked");
  all(".readout", chart.closest("figure")!)[0]!.textContent = mark?.querySelector("title")!.textContent ?? "";
}

function pickByKey(chart: HTMLElement, event: KeyboardEvent): void {
  const across = Number(chart.dataset.across);
  const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
  if (event.key === "Escape") pick(chart, null);
  if (!by || event.altKey || event.metaKey) return;
  event.preventDefault();
  event.stopPropagation();
  const marks = all(".mark", chart);
  const at = marks.findIndex((mark) => mark.matches(".picked"));
  const mark = at < 0 ? marks[0] : (marks[at + by] ?? marks[at]);
  pick(chart, mark);
  mark?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function shape(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): Element {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** Text in lines of at most so many pixels. A word is broken only if it is longer than that. */
function linesOf(text: string, font: string, width: number): string[] {
  const pen = Object.assign(document.createElement("canvas").getContext("2d")!, { font });
  const fits = (line: string): boolean => pen.measureText(line).width <= width;
  const lines = [""];
  for (const piece of text.split(/(?<= )/).flatMap((word) => (fits(word) ? word : Array.from(word)))) {
    lines.push(fits(lines.at(-1)! + piece) ? lines.pop()! + piece : piece);
  }
  return lines;
}

/** The page's style sheet does not go with a chart, so each element takes along the style that it has in light mode. */
function lightCopyOf(chart: Element): Element[] {
  const copy = chart.cloneNode(true) as Element;
  const copies = all("*", copy);
  const kept = "fill fill-opacity stroke stroke-width stroke-opacity font-size font-weight text-anchor".split(" ");
  document.documentElement.classList.add("light");
  all("*", chart).forEach((original, index) => {
    const style = getComputedStyle(original);
    for (const name of kept) copies[index]!.setAttribute(name, style.getPropertyValue(name));
  });
  document.documentElement.classList.remove("light");
  return Array.from(copy.children);
}

/** Saves a chart at its full width, under its title, its key and the name of the run. */
function save(button: HTMLElement): void {
  const [MARGIN, FAMILY] = [16, "system-ui, Helvetica, Arial, sans-serif"];
  const chart = button.closest("figure")!.querySelector("svg")!;
  const { width, height } = chart.viewBox.baseVal;
  const { title = "", key = "", names = "" } = button.dataset;
  let y = MARGIN;
  const write = (text: string, size: number, weight: number, fill: string): Element[] =>
    linesOf(text, `${weight} ${size}px ${FAMILY}`, width).map((line) =>
      shape("text", { x: MARGIN, y: (y += size + 5), "font-size": size, "font-weight": weight, fill }, line),
    );
  const hasCutNames = names !== "" && all(".label", chart).some((label) => label.textContent.includes("…"));
  const heading = [
    ...write(title, 16, 600, "#1c2127"),
    ...write(key, 12, 400, "#5b6470"),
    ...(hasCutNames ? write(names, 12, 400, "#1c2127") : []),
    ...write(document.title, 12, 400, "#5b6470"),
  ];
  const size = { width: width + 2 * MARGIN, height: y + height + 2 * MARGIN };
  const copy = shape(
    "svg",
    { ...size, viewBox: `0 0 ${size.width} ${size.height}`, "font-family": FAMILY },
    shape("rect", { ...size, fill: "#fff" }),
    ...heading,
    shape("g", { transform: `translate(${MARGIN} ${y + MARGIN})` }, ...lightCopyOf(chart)),
  );
  const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" }));
  Object.assign(document.createElement("a"), { href, download: `${button.dataset.file}.svg` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** A table that is wider than the screen has each row set out over several lines, with each figure under its title. */
function fitTables(): void {
  for (const table of all("table")) {
    const titles = all("th", table).map(({ textContent }) => textContent);
    for (const cell of all("td", table)) cell.dataset.title = titles[(cell as HTMLTableCellElement).cellIndex];
    table.classList.remove("stacked");
    table.classList.toggle("stacked", table.offsetWidth > table.parentElement!.clientWidth + 1);
  }
}

function openHand(button: HTMLElement): void {
  chooseHand(button);
  viewer.scrollIntoView({ block: "nearest" });
}

for (const [selector, act] of Object.entries({ ".save": save, "[data-bot]": chooseBot, "[data-hand]": openHand })) {
  for (const button of all(selector)) button.addEventListener("click", () => act(button));
}
for (const chart of all("svg[tabindex]")) {
  for (const type of ["mousemove", "click"]) {
    chart.addEventListener(type, ({ target }) => pick(chart, (target as Element).closest(".mark")));
  }
  for (const type of ["mouseleave", "blur"]) chart.addEventListener(type, () => pick(chart, null));
  chart.addEventListener("keydown", (event) => pickByKey(chart, event));
}
const move = (by: number): void => show(slider.valueAsNumber + by);
for (const [id, by] of Object.entries({ first: -Infinity, back: -1, next: 1, last: Infinity })) {
  byId(id).addEventListener("click", () => move(by));
}
slider.addEventListener("input", () => move(0));
document.addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const isNear = !viewer.hidden && viewer.closest("section")!.contains(event.target as Node);
  if (!by || event.altKey || event.metaKey || event.target === slider || !isNear) return;
  event.preventDefault();
  move(by);
});
addEventListener("resize", fitTables);
fitTables();
all("[data-bot]").slice(0, 1).forEach(chooseBot);
chooseHand(all("[data-hand]").find((button) => !button.closest("[hidden]")));
