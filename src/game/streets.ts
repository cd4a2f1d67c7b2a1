/** From third street on. */
export const STREET_NAMES: readonly string[] = ["third", "fourth", "fifth", "sixth", "seventh"];
export const SHORT_STREET_NAMES: readonly string[] = ["3rd", "4th", "5th", "6th", "7th"];

/** `third street`, for 3. */
export function streetName(street: number): string {
  return `${STREET_NAMES[street - 3]} street`;
}
