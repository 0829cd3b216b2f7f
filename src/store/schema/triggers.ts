export const TRIGGER_TABLES = '';
