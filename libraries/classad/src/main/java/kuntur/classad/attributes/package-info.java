/**
 * ClassAd attribute names, in one class for each type of ad. They are compile-time constants, so
 * these classes are never loaded. A name that other ads copy is declared for the ad that defines
 * it.
 */
@NullMarked
package kuntur.classad.attributes;

import org.jspecify.annotations.NullMarked;
