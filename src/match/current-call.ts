export * from "../bot/fault.js";
