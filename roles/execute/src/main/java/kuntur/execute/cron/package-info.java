/**
 * A site's scripts, whose output becomes attributes: {@code STARTD_CRON} and {@code SCHEDD_CRON}.
 */
@NullMarked
package kuntur.execute.cron;

import org.jspecify.annotations.NullMarked;
