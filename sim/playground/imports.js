// What the C code calls in the worker, for emcc's --js-library.
/* global mergeInto, LibraryManager, Module */
mergeInto(LibraryManager.library, {
  playground_tell_progress: function (share) { Module.tellProgress(share); },
});
