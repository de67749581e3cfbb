const answer = document.querySelector("[data-lines-for]");

answer.addEventListener("input", () => {
  answer.form.elements[answer.dataset.linesFor].value = JSON.stringify(answer.value.split("\n").filter((line) => line.trim()));
});
