// The entry point of a thread that plays, and the list of the tasks that it can do.
import play, { playUnscored } from "./play/tasks/play.js";
import repeat from "./play/tasks/repeat.js";
import { serveTasks } from "./play/tasks/serve.js";

// Runs need the first three. The others are loaded when they are first asked for.
const TASKS = {
  unscored: () => Promise.resolve({ default: playUnscored }),
  play: () => Promise.resolve({ default: play }),
  repeat: () => Promise.resolve({ default: repeat }),
  replay: () => import("./play/tasks/replay.js"),
  sample: () => import("./play/tasks/sample.js"),
  compare: () => import("./commands/compare/task.js"),
  doctor: () => import("./commands/doctor/task.js"),
  exploit: () => import("./commands/exploit/task.js"),
  rehearse: async () => ({ default: (await import("./commands/exploit/task.js")).rehearseTask }),
  export: () => import("./commands/export/task.js"),
  gym: () => import("./commands/gym/task.js"),
  grade: () => import("./commands/grade/task.js"),
  practice: () => import("./commands/report/task.js"),
  turn: () => import("./commands/play/task.js"),
  versions: () => import("./play/tasks/versions.js"),
};

type Works = { [Name in keyof typeof TASKS]: Awaited<ReturnType<(typeof TASKS)[Name]>>["default"] };
declare module "./pool/task.js" {
  interface Tasks extends Works {}
}

// Nearly every job has a module, so its host loads while the config is being read.
void import("./hosts/module/module.js");
serveTasks(TASKS);
