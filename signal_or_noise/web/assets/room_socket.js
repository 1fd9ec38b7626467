// A socket to the class that comes back by itself after a lost signal, a sleep or a restart.
function joinClass(query, onView, onLost) {
  const SILENCE_MS = 25000;
  let socket, timer;

  function connect() {
    leave();
    const address = new URL(`join/socket?${query}`, location);
    socket = new WebSocket(address.href.replace(/^http/, "ws"));
    socket.onmessage = ({ data }) => {
      reconnectIn(SILENCE_MS);
      onView(JSON.parse(data));
    };
    socket.onclose = () => {
      onLost();
      reconnectIn(500 + 1500 * Math.random()); // a whole class must not come back in the same instant
    };
    reconnectIn(SILENCE_MS);
    document.addEventListener("visibilitychange", wake);
    addEventListener("online", wake);
  }

  function leave() {
    clearTimeout(timer);
    document.removeEventListener("visibilitychange", wake);
    removeEventListener("online", wake);
    if (socket) socket.onclose = socket.onmessage = null;
    socket?.close();
  }

  function reconnectIn(delay) {
    clearTimeout(timer);
    timer = setTimeout(connect, delay);
  }

  function wake() {
    if (!document.hidden) connect();
  }

  connect();
  return { connect, leave, send: message => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message)) };
}
