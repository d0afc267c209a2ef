/**
 * Lexical utilities for configuration and submit files: character classes, lists, printf
 * conversions and spelling suggestions.
 */
@NullMarked
package kuntur.config.syntax;

import org.jspecify.annotations.NullMarked;
