const dialog = document.getElementById("token-made");
const secret = dialog.querySelector("input");

document.getElementById("new-token").addEventListener("api:done", ({ detail }) => {
  secret.value = detail.secret;
  dialog.showModal();
  secret.select();
});
dialog.addEventListener("close", () => location.reload());
