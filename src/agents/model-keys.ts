import type { Config } from '../config/config.ts';

// opencode takes the key of nearly any vendor.
const VENDORS = `ANTHROPIC ANTHROPIC_FOUNDRY ANTHROPIC_AWS OPENAI CODEX GEMINI GOOGLE GOOGLE_GENERATIVE_AI OPENCODE AI_GATEWAY AZURE
  AZURE_OPENAI CEREBRAS COHERE DASHSCOPE DEEPINFRA DEEPSEEK FIREWORKS GROQ MINIMAX MISTRAL MOONSHOT OLLAMA OPENROUTER
  PERPLEXITY TOGETHER XAI ZHIPU`;

const MODEL_KEYS = new Set([
  ...VENDORS.split(/\s+/).map((vendor) => `${vendor}_API_KEY`),
  ...['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_FOUNDRY_AUTH_TOKEN', 'ANTHROPIC_CUSTOM_HEADERS', 'AWS_BEARER_TOKEN_BEDROCK'],
  ...['CLAUDE_CODE_OAUTH_TOKEN', 'CLAUDE_CODE_OAUTH_REFRESH_TOKEN', 'CODEX_ACCESS_TOKEN'],
  ...['GOOGLE_CLOUD_ACCESS_TOKEN', 'GEMINI_CLI_CUSTOM_HEADERS', 'OPENCODE_AUTH_CONTENT', 'OPENCODE_CONFIG_CONTENT'],
]);

// A cloud's credentials are a login only when the model is taken from that cloud.
const CLOUD_KEYS = {
  CLAUDE_CODE_USE_BEDROCK: ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'],
  CLAUDE_CODE_USE_VERTEX: ['GOOGLE_APPLICATION_CREDENTIALS'],
  GOOGLE_GENAI_USE_VERTEXAI: ['GOOGLE_APPLICATION_CREDENTIALS'],
};

export function isModelKey(name: string): boolean {
  return MODEL_KEYS.has(name);
}

/** The variables without any that would let their holder use a model as the user. */
export function withoutModelKeys(env: Record<string, string>, providers: Config['providers']): Record<string, string> {
  const configured = [
    ...Object.values(providers).map(({ keyEnv }) => keyEnv),
    ...Object.entries(CLOUD_KEYS).flatMap(([chosenBy, names]) => (env[chosenBy] ? names : [])),
  ];
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isModelKey(name) && !configured.includes(name)));
}
