import { expect, test } from "vitest";
import { listsWork } from "../../../../features/automation/rules/heartbeat.ts";

test.each([
  "",
  "---\ntitle: Heartbeat\ntags:\n  - x\n---\n\n```markdown\n# Add checks below.\n```\n",
  "\ufeff# Checks\r\n\r\n- [ ]\r\n1.\r\n+\r\n>\r\n***\r\n",
  "Checks\n======\n<!-- one\nto a line -->\n- [x] renew the domain\n1. [X] done",
  "| Check | When |\n|---|---|\n| | |",
  "#\n##\n~~~\n~~~",
])("scaffolding costs no call: %j", (text) => expect(listsWork(text)).toBe(false));

test.each([
  "#1 check the disk",
  "#检查磁盘",
  "# Checks\n- [ ] 看看备份",
  "---\n- check the disk\n---",
  "check the disk\n---",
  "---\ntitle: x\n---\ncheck the disk",
  "```sh\ndf -h\n```",
  "| Check |\n|---|\n| disk |",
  "> is the site up?",
])("work is run: %j", (text) => expect(listsWork(text)).toBe(true));
