export const SECONDS_PER_DAY = 86_400;
export const SPEED_OF_LIGHT_M_S = 299_792_458;
/** Of a Gaussian. */
export const FWHM_PER_SIGMA = 2 * Math.sqrt(2 * Math.LN2);
