/** The table of knobs and the {@code use} templates, both read from resources on first use. */
@NullMarked
package kuntur.config.knobs;

import org.jspecify.annotations.NullMarked;
