// The scripted model's failures, each as [status, body, headers]. They imitate the real services' replies.

export function anthropicError(scenario, reset) {
  const body = (type, message) => ({ type: 'error', error: { type, message } });
  const limited = body('rate_limit_error', 'This request would exceed the rate limit for your organization.');
  const closedWindow = {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': reset,
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    'retry-after': 3600,
  };
  return {
    'usage-limit': [429, limited, closedWindow],
    'rate-limit': [429, limited, { 'retry-after': 1 }],
    'rate-limit-long': [429, limited, { 'retry-after': 3600 }],
    'no-credit': [400, body('invalid_request_error', 'Your credit balance is too low to access the Anthropic API.')],
    'auth-failure': [401, body('authentication_error', 'invalid x-api-key')],
    'expired-login': [401, body('authentication_error', 'OAuth token has expired.')],
    'unknown-model': [404, body('not_found_error', 'model: unknown')],
    'too-long': [400, body('invalid_request_error', 'prompt is too long: 2000000 tokens > 1000000 maximum')],
    overloaded: [529, body('overloaded_error', 'Overloaded')],
    'server-error': [500, body('api_error', 'Internal server error')],
  }[scenario];
}

export function openaiError(scenario, reset) {
  const body = (type, code, message, more) => ({ error: { type, code, message, ...more } });
  const limited = body('tokens', 'rate_limit_exceeded', 'Rate limit reached.');
  const usedUp = body('usage_limit_reached', undefined, 'The usage limit has been reached', {
    plan_type: 'plus',
    resets_at: reset,
  });
  const closedWindow = {
    'x-codex-primary-used-percent': 100,
    'x-codex-primary-window-minutes': 300,
    'x-codex-primary-reset-at': reset,
  };
  return {
    'usage-limit': [429, usedUp, closedWindow],
    'rate-limit': [429, limited, { 'retry-after': 1 }],
    'rate-limit-long': [429, limited, { 'retry-after': 3600 }],
    'no-credit': [429, body('insufficient_quota', 'insufficient_quota', 'You exceeded your current quota.')],
    'auth-failure': [401, body('invalid_request_error', 'invalid_api_key', 'Incorrect API key provided.')],
    'expired-login': [401, body('invalid_request_error', 'token_expired', 'The token is expired.')],
    'unknown-model': [404, body('invalid_request_error', 'model_not_found', 'The model does not exist.')],
    'too-long': [
      400,
      body('invalid_request_error', 'context_length_exceeded', 'Your input exceeds the context window.'),
    ],
    overloaded: [503, body('service_unavailable_error', 'server_is_overloaded', 'Our servers are overloaded.')],
    'server-error': [500, body('server_error', 'server_error', 'Internal server error')],
  }[scenario];
}

export function geminiError(scenario) {
  const reply = (code, status, message, details) => [code, { error: { code, status, message, details } }];
  const limited = (message, ...details) => reply(429, 'RESOURCE_EXHAUSTED', message, details);
  const retryIn = (retryDelay) => ({ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay });
  const daily = {
    '@type': 'type.googleapis.com/google.rpc.QuotaFailure',
    violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }],
  };
  return {
    'usage-limit': limited(
      'You have exhausted your capacity on this model. Your quota will reset after 1h0m0s.',
      retryIn('3600s'),
    ),
    'daily-limit': limited('You exceeded your current quota.', daily),
    'rate-limit': limited('Resource exhausted.', retryIn('1s')),
    'rate-limit-long': limited('Resource exhausted.', retryIn('3600s')),
    'no-credit': limited('Your prepayment credits are depleted. Please go to AI Studio to manage your billing.'),
    'auth-failure': reply(400, 'INVALID_ARGUMENT', 'API key not valid. Please pass a valid API key.'),
    'expired-login': reply(401, 'UNAUTHENTICATED', 'Request had invalid authentication credentials.'),
    'unknown-model': reply(404, 'NOT_FOUND', 'models/unknown is not found for API version v1beta.'),
    'too-long': reply(400, 'INVALID_ARGUMENT', 'The input token count exceeds the maximum number of tokens allowed.'),
    overloaded: reply(503, 'UNAVAILABLE', 'The model is overloaded.'),
    'server-error': reply(500, 'INTERNAL', 'Internal error.'),
  }[scenario];
}
