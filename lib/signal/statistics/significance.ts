/** The natural log of the chance that `count` noise powers of mean 1 add up to `power` or more. */
export function logChanceOfPower(power: number, count: number): number {
  if (power <= 0) return 0;
  // The sum of power^k / k! for k below count, from its last term down so that nothing overflows.
  let logLastTerm = 0;
  for (let k = 1; k < count; k++) logLastTerm += Math.log(power / k);
  let [sum, term] = [1, 1];
  for (let k = count - 1; k >= 1; k--) sum += term *= k / power;
  return Math.min(0, logLastTerm + Math.log(sum) - power);
}

/** The natural log of a Gaussian's upper tail, good to 0.3% for any sigma from 0 up. */
export function logChanceOfSigma(sigma: number): number {
  // Börjesson and Sundberg's approximation of the Mills ratio.
  const ratio = 1 / (0.661 * sigma + 0.339 * Math.sqrt(sigma ** 2 + 5.51));
  return Math.log(ratio / Math.sqrt(2 * Math.PI)) - sigma ** 2 / 2;
}

/** The Gaussian sigma that is as unlikely; 0 for a chance of a half or more. */
export function sigmaOfLogChance(logChance: number): number {
  if (logChance >= logChanceOfSigma(0)) return 0;
  let sigma = Math.sqrt(-2 * logChance);
  for (let step = 0; step < 30; step++) {
    sigma += (logChanceOfSigma(sigma) - logChance) / (sigma + 0.8);
  }
  return Math.max(0, sigma);
}
