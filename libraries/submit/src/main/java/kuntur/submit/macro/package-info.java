/** The names in a submit file: its commands and its macros. */
@NullMarked
package kuntur.submit.macro;

import org.jspecify.annotations.NullMarked;
