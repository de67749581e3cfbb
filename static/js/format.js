/** As the `clock` template filter. */
export function clock(seconds) {
  const whole = Math.round(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const pad = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
}

export const count = (number) => number.toLocaleString("en");

/** As the `total` template filter. */
export const total = (amount, currency) =>
  `${Number(amount).toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: amount >= 1 ? 2 : 4 })} ${currency}`.trim();

export const titleOf = (video) => video.title || video.video_id;
