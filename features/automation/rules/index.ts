// Rules: which events start which work, and where its result goes.
export { RuleBook } from "./book.ts";
export { type RuleSummary, triggerText } from "./controls.ts";
export { draftOf, type Emission, spoolOf } from "./emit.ts";
export { explain, nextTimes, type Trial, type Verdict } from "./explain.ts";
export { createRules, type RulesNeeds } from "./feature.ts";
export { describeProblems, type Parsed, type Problem, parseRules } from "./parse.ts";
export { loadRule, markOf } from "./rule.ts";
export { jsonSchemaOf, type RuleSpec } from "./schema.ts";
export { settings } from "./settings.ts";
