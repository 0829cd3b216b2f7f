export const WORKSPACE_TABLES = '';
