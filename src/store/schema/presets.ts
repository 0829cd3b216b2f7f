export const PRESET_TABLES = `
-- Named agents. A removed one stays as archived, since sessions and triggers name it.
CREATE TABLE presets (
  name TEXT PRIMARY KEY,
  backend TEXT NOT NULL,
  description TEXT,
  model TEXT,
  reasoningEffort TEXT,
  systemPrompt TEXT,
  status TEXT NOT NULL,
  board TEXT,
  project TEXT,
  keeper TEXT NOT NULL,
  createdAt TEXT NOT NULL,
  updatedAt TEXT NOT NULL
) STRICT;
`;
