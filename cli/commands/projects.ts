import type { Command } from "commander";
import { expandPath } from "../../adapters/host/home/index.ts";
import type { Project } from "../../core/ports/people.ts";
import type { ServiceState } from "../../features/projects/services/index.ts";
import type { Context } from "../context.ts";
import { table } from "../table.ts";

export function register(program: Command, context: Context): void {
  const projects = program.command("projects").description("list, add and remove projects");
  projects
    .command("list", { isDefault: true })
    .description("print each project's name and directory")
    .option("--json", "print JSON")
    .action(async (options: { json?: boolean }) => {
      const all = await context.request<Project[]>("projects.list");
      context.show(options, all, table(all.map(({ name, directory }) => [name, directory])));
    });
  projects
    .command("add")
    .description("give a directory a name")
    .argument("<directory>", "where the project is")
    .option("--name <name>", "in place of the directory's own name")
    .action(async (path: string, { name }: { name?: string }) => {
      const directory = expandPath(path, process.env);
      const added = await context.request<Project>("projects.add", { name, directory });
      context.print(`Added ${added.name}. In a chat, /project ${added.name} switches to it.`);
    });
  projects
    .command("remove")
    .description("take a project off the list, and leave its files")
    .argument("<name>", "the project's name")
    .action(async (name: string) => {
      await context.request("projects.remove", { name });
      context.print(`Removed ${name}. Its files stay as they are.`);
    });
  program
    .command("services")
    .description("show the state of the services in Makefiles")
    .option("--json", "print JSON")
    .action(async (options: { json?: boolean }) => {
      const all = await context.request<ServiceState[]>("services.list");
      const rows = all.map((it) => [it.project ?? "workspace", it.name, it.state, it.detail]);
      context.show(options, all, table(rows) || "No Makefile has a target such as NAME-status.");
    });
}
