export const COMPARISON_REASONS = {
  beyond_chance: [
    "The gap is wider than chance or unverified work explains.",
    "Check that both were given work of the same kind before you choose.",
  ],
  within_chance: [
    "The gap is within what chance explains.",
    "Give both more verified work, or choose by cost.",
  ],
  too_few_to_compare: [
    "One side has too few decided outcomes for a rate.",
    "Give it more work, and have that verified.",
  ],
  unverified_could_close_gap: [
    "The side that trails has enough unverified work to close the gap.",
    "Have that work verified.",
  ],
} as const;
