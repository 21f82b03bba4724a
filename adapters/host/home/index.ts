export { type Loaded, loadEnvironment, type Settled, settleEnvironment } from "./environment.ts";
export { writeSettings } from "./files.ts";
export { createHome, expandPath, locateHome, originOf } from "./layout.ts";
