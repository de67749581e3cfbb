import { csrfToken } from "./api.js";

const root = document.documentElement;
const dark = root.dataset.theme === "auto" ? matchMedia("(prefers-color-scheme: dark)").matches : root.dataset.theme === "dark";
root.classList.toggle("dark-mode", dark);

const domNode = document.querySelector("main");
window.SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  syntaxHighlight: false,
  validatorUrl: null,
  defaultModelsExpandDepth: 0,
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-CSRFToken": csrfToken() } }),
});
