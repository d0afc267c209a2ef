/**
 * PCRE2 patterns over bytes, executed by {@code java.util.regex} within a step budget. Start at
 * {@link kuntur.classad.regex.Regex}. Strings in this package hold one character, from 0 to 255,
 * for each byte.
 */
@NullMarked
package kuntur.classad.regex;

import org.jspecify.annotations.NullMarked;
