export const RUNNER_TABLES = '';
