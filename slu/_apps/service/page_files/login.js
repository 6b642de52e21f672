// A link to /login#TOKEN saves typing on a phone. What follows "#" is never sent, so no log holds it.
if (location.hash) {
  const field = document.getElementById("token");
  field.value = decodeURIComponent(location.hash.slice(1));
  history.replaceState(null, "", "/login");
  field.form.submit();
}
