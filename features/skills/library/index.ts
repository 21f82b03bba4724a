export { listSkills, type Shelves, type Skill, skillPaths, skillRootsOf } from "./catalog.ts";
export { createSkills, type ListedSkill, type Skills } from "./feature.ts";
export { CASES_FILE, type Case, parseSkill, passes, readSkill } from "./format.ts";
export { filesOfSkill, inspectSkill, LITTER } from "./inspect.ts";
export { type Installation, type InstallOptions, installSkills } from "./install.ts";
