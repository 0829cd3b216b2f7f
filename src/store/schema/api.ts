export const API_TABLES = '';
