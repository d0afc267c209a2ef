/** Fair share: submitters' shares, accounting group quotas and concurrency limits. */
@NullMarked
package kuntur.match.fairshare;

import org.jspecify.annotations.NullMarked;
