export const PRESET_TABLES = '';
