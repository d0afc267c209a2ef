/**
 * The ClassAd language. Start at {@link kuntur.classad.Expr} (syntax), {@link
 * kuntur.classad.ClassAd} (data) and {@link kuntur.classad.Evaluator} (semantics).
 *
 * <p>Every public type here is immutable and thread-safe, except builders. Evaluation never throws:
 * a failure yields the value {@code error}, and {@link kuntur.classad.ClassAdLimits} bounds its
 * cost. File and wire formats are in {@code kuntur.classad.format}.
 */
@NullMarked
package kuntur.classad;

import org.jspecify.annotations.NullMarked;
