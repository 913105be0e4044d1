// The server never sees the part of an address after the #, which holds a shared view. A browser
// carries it through a redirect, so it is enough to put it on the form's own address.

document.querySelector("form").action += location.hash;
