// What `spotter voice install` leaves in the home, outside every release.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Home } from "../../../core/ports/home.ts";

export interface Installation {
  /** Holds the engine's `node_modules`. */
  folder: string;
  engine: string;
  model: string;
  tokens: string;
}

export function installationIn({ root }: Pick<Home, "root">): Installation {
  const folder = join(root, "speech");
  return {
    folder,
    engine: join(folder, "node_modules", "sherpa-onnx-node"),
    model: join(folder, "model.onnx"),
    tokens: join(folder, "tokens.txt"),
  };
}

export function isInstalled({ engine, model, tokens }: Installation): boolean {
  return [engine, model, tokens].every((path) => existsSync(path));
}
