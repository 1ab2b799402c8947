export const SECONDS_PER_DAY = 86_400;
export const SPEED_OF_LIGHT_M_S = 299_792_458;
/** The Earth's speed towards any source, over that of light, stays under this. */
export const MAX_DOPPLER = 1.05e-4;
/** Of a Gaussian. */
export const FWHM_PER_SIGMA = 2 * Math.sqrt(2 * Math.LN2);
export const UNIX_EPOCH_MJD = 40_587;
export const DEGREE = Math.PI / 180;
