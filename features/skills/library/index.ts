export { listSkills, type Skill, type SkillFolders, skillPaths, skillRootsOf } from "./catalog.ts";
export { CASES_FILE, type Case, passes, readSkill } from "./format.ts";
export { filesOfSkill, inspectSkill, LITTER } from "./inspect.ts";
export { type InstallOptions, installSkills } from "./install.ts";
