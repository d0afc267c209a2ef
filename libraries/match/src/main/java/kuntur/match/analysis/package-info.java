/**
 * Analyzes why a job is idle or a slot is unused, clause by clause. Start at {@link
 * kuntur.match.analysis.JobMatchAnalyzer}.
 */
@NullMarked
package kuntur.match.analysis;

import org.jspecify.annotations.NullMarked;
