export const csrfToken = () =>
  document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? document.querySelector('meta[name="csrf-token"]').content;

/** A refusal from the API. Status 0 means that the server was not reached. */
export class ApiError extends Error {
  constructor(status, { code = "error", detail = `The server answered ${status}.`, fields = {} } = {}) {
    super(detail);
    Object.assign(this, { status, code, fields });
  }
}

export async function api(method, url, body, options = {}) {
  let response;
  try {
    response = await fetch(url, {
      method,
      headers: { "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
      body: body === undefined ? undefined : JSON.stringify(body),
      ...options,
    });
  } catch {
    throw new ApiError(0, { code: "offline", detail: "The server cannot be reached." });
  }
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => undefined));
  return response.status === 204 ? null : response.json();
}
